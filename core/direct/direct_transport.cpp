// Direct mode: each record goes straight to a typed tracepoint, for the user's own LTTng session.
#include <memory>

#include "core/direct/process_guards.hpp"
#include "core/direct/rank_context.hpp"
#include "core/direct/typed_provider.hpp"
#include "core/events/user.hpp"
#include "core/recorder/recorder.hpp"
#include "core/recorder/transport.hpp"

namespace hpctrace {
namespace {

using Tracepoints = std::array<std::atomic<TypedTracepoint*>, event_id_limit>;

// By number. A name is defined before any thread uses it, and never freed.
constinit std::array<const std::string*, user::max_names + 1> region_names{};

class TracepointStream final : public DirectStream {
 public:
  TracepointStream(const Tracepoints& tracepoints, const std::atomic<std::int32_t>& rank, std::uint32_t thread)
      : tracepoints_(tracepoints), rank_(rank), thread_(thread == definitions_thread ? 0 : thread_of_stream(thread)) {}

  void emit(std::string_view record) noexcept override {
    TypedTracepoint* tracepoint = nullptr;
    decoder_.continue_with(record);
    const bool known = decoder_.next([&](EventId id) {
      tracepoint = tracepoints_.at(id).load(std::memory_order_acquire);
      return tracepoint != nullptr ? &tracepoint->type() : nullptr;
    });
    if (!known) return;

    const EventType& type = tracepoint->type();
    std::size_t depth = slices_.depth();
    if (type.shape == Shape::enter) {
      slices_.push(*tracepoint, decoder_.values());
      ++depth;
    } else if (type.shape == Shape::exit) {
      depth = slices_.depth_ended_by(*tracepoint, decoder_.values());
      if (depth == 0) return;
      end_slices_down_to(depth);
      slices_.pop();
    } else if (type.id == core::recording_paused.id) {
      end_slices_down_to(0);
    } else if (type.id == core::thread_stop.id) {
      end_slices_down_to(slices_.depth_below_user_regions());
    } else if (type.id == user::region_name.id) {
      const std::string_view name = decoder_.values().variables[0];
      region_names.at(decoder_.values().scalars[0]) = new std::string(name.substr(0, name.find('\0')));
    }
    fire(*tracepoint, depth, decoder_.values());
  }

  void close() noexcept override { delete this; }

 private:
  void end_slices_down_to(std::size_t depth) {
    static constexpr std::array<std::string_view, max_variable_fields> blanks{};
    for (; slices_.depth() > depth; slices_.pop()) {
      const TypedTracepoint* exit = tracepoints_.at(slices_.top().type->type().id + 1U);
      const Scalars scalars{slices_.top().region};
      if (exit != nullptr) fire(*exit, slices_.depth(), {scalars.data(), blanks.data()});
    }
  }

  void fire(const TypedTracepoint& tracepoint, std::size_t depth, Values values) {
    Scalars correlated;
    if (tracepoint.correlation != nullptr) {
      if (tracepoint.type().shape == Shape::enter) {
        call_ids_.resize(depth + 1);
        call_ids_[depth] = std::uint64_t{thread_} << 40 | ++wrapped_calls_;
      }
      values = with_correlation(values, *tracepoint.correlation, call_ids_[depth], correlated);
    }
    const std::string* name = tracepoint.rules.is_named ? region_names.at(values.scalars[0]) : nullptr;
    tracepoint.fire({.rank = rank_.load(std::memory_order_relaxed),
                     .thread = thread_,
                     .depth = static_cast<std::uint32_t>(depth),
                     .label = name != nullptr ? *name : tracepoint.type().stem,
                     .context = slices_.context(),
                     .values = values});
  }

  const Tracepoints& tracepoints_;
  const std::atomic<std::int32_t>& rank_;
  std::uint32_t thread_;
  RecordDecoder decoder_;
  SliceStack<TypedTracepoint> slices_;
  std::vector<std::uint64_t> call_ids_;  // By depth.
  std::uint64_t wrapped_calls_ = 0;
};

// lttng-ust's own destructor comes next, and nothing is recorded after that.
[[gnu::destructor]] void end_before_lttng() { end_process(); }

class DirectTransport final : public Transport {
 public:
  explicit DirectTransport(int rank) : rank_(rank) {
    guard_against_fork();
    guard_descriptors();
    provide_rank_context(rank_);
  }

  // LTTng stamps the events.
  [[nodiscard]] ClockKind clock() const override { return ClockKind::none; }
  [[nodiscard]] std::atomic<std::uint8_t>& paused() override { return paused_; }
  void set_world(int rank, int /*size*/) override { rank_ = rank; }
  bool is_new_warning(std::string_view /*message*/) override { return rank_ == 0; }

  StreamStorage open_stream(std::uint32_t thread) override {
    StreamStorage storage;
    storage.direct = new TracepointStream(tracepoints_, rank_, thread);
    return storage;
  }

  void add_events(std::string_view schema) override {
    providers_.push_back(std::make_unique<TypedProvider>(parse_schema(schema)));
    for (TypedTracepoint& tracepoint : providers_.back()->tracepoints()) {
      tracepoints_.at(tracepoint.type().id).store(&tracepoint, std::memory_order_release);
    }
  }

 private:
  std::atomic<std::int32_t> rank_;
  std::atomic<std::uint8_t> paused_ = 0;
  std::vector<std::unique_ptr<TypedProvider>> providers_;
  Tracepoints tracepoints_{};
};

}  // namespace
}  // namespace hpctrace

extern "C" [[gnu::visibility("default")]] hpctrace::Transport* hpctrace_open_direct(int rank) {
  return new hpctrace::DirectTransport(rank);
}
