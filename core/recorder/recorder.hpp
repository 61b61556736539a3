// What a source of events uses. A source says what happened, and nothing about how it is stored.
#pragma once

#include "core/events/core.hpp"
#include "core/job/pause_reason.hpp"
#include "core/recorder/thread_recorder.hpp"
#include "core/support/uninterrupted.hpp"

#pragma GCC visibility push(default)
namespace hpctrace {

// Starts the recorder if this is the first source. `family` is what filters call the whole source.
// False if this process is not being recorded; the source then stays out of the way.
bool add_source(std::string_view provider, std::string_view family, std::span<const Declaration> events) noexcept;

struct Gate {
  const std::atomic<std::uint8_t>* paused;  // PauseReason bits.
  std::array<std::uint8_t, event_id_limit> filtered;
  std::atomic<Ticks> resumed_at;  // When the program last ended a pause.
};
extern constinit Gate gate;

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadRecorder* current_recorder;
ThreadRecorder& find_free_recorder() noexcept;

inline ThreadRecorder& this_thread() noexcept {
  ThreadRecorder* recorder = current_recorder;
  return recorder != nullptr && !recorder->is_busy() ? *recorder : find_free_recorder();
}

inline bool is_wanted(EventId id) noexcept {
  const std::uint8_t paused = gate.paused->load(std::memory_order_relaxed);
  if ((paused | gate.filtered[id]) == 0) [[likely]]
    return true;
  if (paused != 0 && current_recorder != nullptr) current_recorder->mark_pause();
  return false;
}

// False once nothing more will be recorded in this process, definitions included.
bool may_record_again() noexcept;
// Whether records stay in a ring for a while, where they can be updated in place.
bool records_are_buffered() noexcept;

template <class... Fields>
[[gnu::always_inline]] inline void record(const Event<Fields...>& event,
                                          const std::type_identity_t<Fields>&... values) noexcept {
  if (!is_wanted(event.id)) return;
  ThreadRecorder& thread = this_thread();
  thread.add(thread.now(), event, values...);
}

// Holds the process's stream of definitions, so that several records stay together.
class Definitions {
 public:
  Definitions() noexcept;
  // Safe in a signal handler. It holds nothing if another thread keeps the stream for longer than this.
  explicit Definitions(std::chrono::milliseconds patience) noexcept;
  Definitions(const Definitions&) = delete;
  Definitions& operator=(const Definitions&) = delete;
  ~Definitions();

  explicit operator bool() const noexcept { return stream_ != nullptr; }

  template <class... Fields>
  void add(const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    if (stream_ != nullptr) stream_->append(stream_->now(), event, values...);
  }

 private:
  Uninterrupted guard_;
  ThreadRecorder* stream_ = nullptr;
  bool was_in_handler_ = false;
};

// The stream for what devices have done, which one thread at a time may write. Null in direct mode.
ThreadRecorder* open_device_log() noexcept;

// Records that the process has ended normally. It comes by itself after all destructors.
void end_process() noexcept;
// MPI_Finalize has returned, so however the process now leaves, it has ended normally.
void mark_finalized() noexcept;
// Before MPI_Abort.
void prepare_abort() noexcept;
void set_world(int rank, int size) noexcept;
void set_paused_by_program(bool paused) noexcept;
void stop_recording() noexcept;
bool wants_omp_dispatch() noexcept;
bool wants_call_paths() noexcept;

// Once for the job on this node, and kept in the trace.
void warn(std::string_view message) noexcept;
// Warns, and marks this process's trace so that no conclusion is drawn from the gap.
void warn_unseen(Runtime runtime, std::string_view reason) noexcept;
// Only with HPCTRACE_VERBOSE.
void explain(std::string_view message) noexcept;

}  // namespace hpctrace
#pragma GCC visibility pop
