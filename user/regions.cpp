#include "user/regions.hpp"

#include <pthread.h>

#include "core/recorder/preload.hpp"
#include "core/support/text.hpp"
#include "user/misuse.hpp"
#include "user/name_table.hpp"
#include "user/program_text.hpp"

namespace hpctrace::user {
namespace {

constexpr std::size_t max_depth = 4096;

class ThreadRegions {
 public:
  [[gnu::always_inline]] void begin(const char* text, const void* return_address) noexcept {
    const Name& name = find(text);
    if (depth_ >= max_depth) [[unlikely]]
      return begin_too_deep();
    const bool is_recorded = name.is_selected && is_wanted(region_enter.id);
    Open& open = open_[depth_++];
    // The place is taken first, so that a signal handler's regions get the next.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    open = {&name, is_recorded};
    if (!is_recorded) [[unlikely]]
      return;
    ThreadRecorder& thread = this_thread();
    thread.add(thread.now(), region_enter, name.number, site_at(return_address));
  }

  [[gnu::always_inline]] void end(const char* text) noexcept {
    const Name& name = find(text);
    if (!holds_innermost() || open_[depth_ - 1].name != &name) [[unlikely]]
      return end_out_of_order(name);
    leave();
  }

  [[gnu::always_inline]] void pop() noexcept {
    if (holds_innermost()) [[likely]]
      return leave();
    if (depth_ > 0) {
      --depth_;
    } else {
      warn_once(Misuse::end_without_begin, [] {
        return "a region was popped with none open, which is ignored. Pair each pop with a push on the same thread.";
      });
    }
  }

  [[nodiscard]] bool is_empty() const noexcept { return depth_ == 0; }

 private:
  struct Recent {
    const char* constant_text = "";  // Our own literal, unless `text` cannot change.
    const char* text = nullptr;
    const Name* name = nullptr;
  };
  struct Open {
    const Name* name;
    bool is_recorded;
  };

  [[nodiscard]] bool holds_innermost() const noexcept { return depth_ - 1 < max_depth; }

  // The address only suggests a name, because the caller may reuse its buffer.
  [[gnu::always_inline]] const Name& find(const char* text) noexcept {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(text) % recent_.size()];
    if (recent.constant_text == text) [[likely]]
      return *recent.name;
    return find_by_content(text, recent);
  }

  [[gnu::noinline]] static const Name& find_by_content(const char* text, Recent& recent) noexcept {
    if (text == nullptr) return region_names().find(text);
    if (recent.text != text) {
      recent = {is_constant(text) ? text : "", text, &region_names().find(text)};
    } else if (std::strcmp(text, recent.name->given.c_str()) != 0) {
      recent.name = &region_names().find(text);
    }
    return *recent.name;
  }

  [[gnu::always_inline]] void leave() noexcept {
    const Open open = open_[depth_ - 1];
    std::atomic_signal_fence(std::memory_order_seq_cst);
    --depth_;
    if (open.is_recorded) [[likely]]
      record(region_exit, open.name->number);
  }

  [[gnu::cold, gnu::noinline]] void begin_too_deep() noexcept {
    ++depth_;
    warn_once(Misuse::deep_nesting, [] {
      return "regions nest over " + std::to_string(max_depth) +
             " deep, and deeper ones are not recorded. Look for a begin without an end.";
    });
  }

  [[gnu::cold, gnu::noinline]] void end_out_of_order(const Name& name) noexcept {
    if (depth_ > max_depth) {
      --depth_;
      return;
    }
    std::size_t level = depth_;
    while (level > 0 && open_[level - 1].name != &name) --level;
    // The end of a region that an earlier mistake has ended is no new mistake.
    if (level == 0 && ended_early_ > 0) {
      --ended_early_;
      return;
    }
    if (level > 0) ended_early_ += depth_ - level;
    warn_once(level == 0 ? Misuse::end_without_begin : Misuse::end_out_of_order, [&] {
      const auto quote = [](const Name& region) { return "'" + printable(region.shown) + "'"; };
      return "region " + quote(name) +
             (level == 0
                  ? " was ended without a begin on that thread, which is ignored."
                  : " was ended while " + quote(*open_[depth_ - 1].name) + " was open inside it, so both end there.") +
             " End each region once, innermost first.";
    });
    while (level > 0 && depth_ >= level) leave();
  }

  std::size_t depth_ = 0;  // It counts on beyond `open_`.
  std::size_t ended_early_ = 0;
  std::array<Recent, 256> recent_;
  std::array<Open, max_depth> open_;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadRegions* current_regions = nullptr;
pthread_key_t regions_key;

[[gnu::cold, gnu::noinline]] ThreadRegions* start_regions() noexcept {
  if (!start_timers()) return nullptr;
  const Uninterrupted guard;
  if (current_regions == nullptr) current_regions = new ThreadRegions;
  pthread_setspecific(regions_key, current_regions);
  return current_regions;
}

// Null once recording is over. A forked child must not reach the names' lock, which its parent may have held.
[[gnu::always_inline]] inline ThreadRegions* regions() noexcept {
  ThreadRegions* const known = current_regions;
  if (known == nullptr) [[unlikely]]
    return start_regions();
  if ((gate.paused->load(std::memory_order_relaxed) & paused_for_good) != 0) [[unlikely]]
    return nullptr;
  return known;
}

}  // namespace

bool start_timers() noexcept {
  static const bool has_started = [] {
    const Uninterrupted guard;
    if (!add_source(provider, "user", events)) return false;
    pthread_key_create(&regions_key, [](void* /*regions*/) { delete std::exchange(current_regions, nullptr); });
    if (loader::mpi_goes_untraced())
      warn_unseen(
          Runtime::mpi,
          "the timers are traced, but MPI needs the preload: set LD_PRELOAD to libhpctrace.so, or use 'hpctrace run'.");
    return true;
  }();
  return has_started && may_record_again();
}

void begin_region(const char* name, const void* return_address) noexcept {
  if (ThreadRegions* thread = regions()) thread->begin(name, return_address);
}

void end_region(const char* name) noexcept {
  if (ThreadRegions* thread = regions()) thread->end(name);
}

void pop_region() noexcept {
  if (ThreadRegions* thread = regions()) thread->pop();
}

bool has_open_region() noexcept {
  return current_regions != nullptr && may_record_again() && !current_regions->is_empty();
}

}  // namespace hpctrace::user
