// The named slices that are open on one thread.
#pragma once

#include "core/recorder/misuse.hpp"
#include "core/recorder/name_table.hpp"
#include "core/stacks/calls.hpp"
#include "user/ranges.hpp"

namespace hpctrace::user {

// Finds names by the address of their text. That only suggests one, because the caller may reuse its buffer.
class RecentNames {
 public:
  explicit RecentNames(NameTable& table) : table_(table) {}

  [[gnu::always_inline]] const Name& find(const char* text) noexcept {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(text) % recent_.size()];
    if (recent.constant_text == text) [[likely]]
      return *recent.name;
    return find_by_content(text, recent);
  }

 private:
  struct Recent {
    const char* constant_text = "";  // Our own literal, unless `text` cannot change.
    const char* text = nullptr;
    const Name* name = nullptr;
  };

  const Name& find_by_content(const char* text, Recent& recent) noexcept;

  NameTable& table_;
  std::array<Recent, 256> recent_;
};

class ThreadRegions {
 public:
  // `locate` gives the site, and is called only if the slice is recorded.
  template <class... Fields>
  [[gnu::always_inline]] void begin(RangeOwner owner, const Name& name, const auto& locate,
                                    const Event<Fields...>& enter, auto... details) noexcept {
    if (depth_ >= max_depth) [[unlikely]]
      return begin_too_deep();
    const bool is_recorded = name.is_selected && is_wanted(enter.id);
    Open& open = open_[depth_++];
    // The place is taken first, so that a signal handler's regions get the next.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    open.name = &name;
    open.owner = owner;
    open.exit = is_recorded ? static_cast<EventId>(enter.id + 1) : EventId{};
    if (!is_recorded) [[unlikely]]
      return;
    open.site = locate();
    ThreadRecorder& thread = this_thread();
    thread.add(thread.now(), enter, name.number, details..., open.site);
  }

  [[gnu::always_inline]] void end(const Name& name) noexcept {
    if (!holds_innermost() || open_[depth_ - 1].name != &name) [[unlikely]]
      return end_out_of_order(name);
    leave();
  }

  // False if it has none open.
  [[gnu::always_inline]] bool end(RangeOwner owner) noexcept {
    if (!holds_innermost() || open_[depth_ - 1].owner != owner) [[unlikely]]
      return end_overlapping(owner);
    leave();
    return true;
  }

  [[gnu::always_inline]] void pop() noexcept {
    if (holds_innermost()) [[likely]]
      return leave();
    pop_unkept();
  }

  [[nodiscard]] bool is_empty() const noexcept { return depth_ == 0; }

  RecentNames names{region_names()};
  RecentNames kokkos_labels{kokkos_names()};
  bool has_ranges = false;
  std::uint64_t ends_seen = 0;  // Of the ranges that ended on other threads than their own.

 private:
  static constexpr std::size_t max_depth = 4096;

  struct Open {
    const Name* name;
    RangeOwner owner;
    Site site;
    EventId exit;  // 0 if it is not recorded.
  };

  [[nodiscard]] bool holds_innermost() const noexcept { return depth_ - 1 < max_depth; }

  [[gnu::always_inline]] void leave() noexcept {
    const Name& name = *open_[depth_ - 1].name;
    const EventId exit = open_[depth_ - 1].exit;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    --depth_;
    if (exit != 0) [[likely]]
      record(Event<U32>(exit, "", "", ""), name.number);
  }

  [[gnu::cold]] void begin_too_deep() noexcept;
  [[gnu::cold]] void pop_unkept() noexcept;
  [[gnu::cold]] void end_out_of_order(const Name& name) noexcept;
  [[gnu::cold]] bool end_overlapping(RangeOwner owner) noexcept;

  std::size_t depth_ = 0;  // It counts on beyond `open_`.
  std::size_t ended_early_ = 0;
  std::array<Open, max_depth> open_;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadRegions* current_regions;
[[gnu::cold]] ThreadRegions* start_regions() noexcept;

// Null once recording is over. A forked child must not reach the names' lock, which its parent may have held.
[[gnu::always_inline]] inline ThreadRegions* regions() noexcept {
  ThreadRegions* const known = current_regions;
  if (known == nullptr) [[unlikely]]
    return start_regions();
  if ((gate.paused->load(std::memory_order_relaxed) & paused_for_good) != 0) [[unlikely]]
    return nullptr;
  return known;
}

}  // namespace hpctrace::user
