// One thread's samples, and the time that it spends blocked. All of this runs on that thread, and is safe in a signal
// handler.
#pragma once

#include "core/events/sampling.hpp"
#include "core/support/system_calls.hpp"
#include "sampling/signal.hpp"
#include "sampling/triggers.hpp"
#include "sampling/usage.hpp"

namespace hpctrace::sampling {

// A call that may block, as its wrapper sees it.
struct BlockingCall {
  const void* return_address;
  const void* frame;
  Blocking kind;
  int file = -1;  // If what it is decides the kind.
  Ticks begin{};
};

// What kept threads from being sampled, for the process's end.
struct Shortfall {
  std::atomic<std::uint32_t> samples;
  std::atomic<bool> had_small_stack;
  std::atomic<bool> had_no_trigger;
};
inline constinit Shortfall shortfall{};

class ThreadSampler {
 public:
  ThreadSampler(SignalStack stack, SampleStream& stream) noexcept;

  // `context` is that of the handler in which this is called, if any. Only a new thread is counted from its start.
  void start(bool is_new, ucontext_t* context) noexcept;
  // False in a child process, to which none of this belongs.
  bool stop() noexcept;
  // For the process's end.
  void record_rest() noexcept;

  void on_signal(const siginfo_t& signal, ucontext_t& context) noexcept;
  void on_numbered() const noexcept { stream_.define_number(); }
  // In place of sigaltstack.
  int change_signal_stack(const stack_t* wanted, stack_t* old) noexcept;

  void enter(BlockingCall& call) noexcept;
  void leave(const BlockingCall& call) noexcept;

 private:
  [[nodiscard]] bool is_own_thread() const noexcept { return thread_id() == thread_; }
  // Does what a handler does, from outside one: the thread's stack may be nearly full. A child of vfork shares our
  // memory, and does nothing.
  template <class Work>
  void aside(Work work) noexcept {
    const Uninterrupted guard;
    if (is_own_thread()) stack_.run(work);
  }
  void set_period(nanoseconds period) noexcept;
  void start_triggers(bool has_stack) noexcept;
  void count_time_without_trigger() noexcept;
  // False after a pause, which leaves nothing to settle.
  bool settle() noexcept;
  void restart() noexcept;
  bool open_stream() noexcept;

  void take_sample(const siginfo_t& signal, const ucontext_t& context) noexcept;
  [[nodiscard]] std::uint64_t weight_of(const siginfo_t& signal, const ucontext_t& context) const noexcept;
  void record_blocked(const BlockingCall& call, std::uint64_t length) noexcept;
  void record_blocked_elsewhere() noexcept;
  [[nodiscard]] std::uint64_t rounded(std::uint64_t amount) const noexcept { return amount & -step_; }

  SignalStack stack_;
  SampleStream& stream_;
  pid_t thread_ = thread_id();
  Triggers triggers_;
  Accounts accounts_{plan.now()};
  Affinity affinity_;
  Counters counters_;

  nanoseconds period_{};
  std::uint64_t period_ticks_ = 0;
  std::uint64_t measure_ = 0;  // The least blocked time that is worth a record.
  std::uint64_t stale_after_ = 0;
  std::uint64_t step_ = 1;  // Amounts are multiples of it, so that they repeat and pack well. The rest is carried on.
  std::uint64_t samples_ = 0;
  std::uint32_t missed_ = 0;
  bool has_paused_ = false;
  bool found_no_room_ = false;

  // Of the call that the thread is in. A signal handler's jump out of it leaves this to the next sample.
  std::atomic<std::uintptr_t> call_frame_ = 0;
  std::uint64_t in_short_calls_ = 0;  // Ticks.
  std::uint64_t quick_calls_ = 0;     // Since the last record.
};

}  // namespace hpctrace::sampling
