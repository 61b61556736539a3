#include "sampling/thread_sampler.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include <bit>

#include "core/stacks/samples.hpp"

namespace hpctrace::sampling {
namespace {

using namespace std::chrono_literals;

// The period doubles after each so many samples.
constexpr std::uint64_t samples_at_one_rate = 2500;
constexpr nanoseconds longest_period = 32ms;
// A call that is over sooner did not block.
constexpr nanoseconds shortest_block = 10us;
// A call's path is found before it, in case it never returns. After so many in a row that did, its address must do.
constexpr std::uint64_t most_quick_paths = 16;

std::uintptr_t stack_pointer_of(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RSP];
#else
  return context.uc_mcontext.sp;
#endif
}

bool follows_system_call(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RCX] == context.uc_mcontext.gregs[REG_RIP];  // As that instruction leaves it.
#else
  constexpr std::uint32_t svc = 0xd4000001;
  const std::uintptr_t next = context.uc_mcontext.pc;
  return next % 4096 != 0 && *std::bit_cast<const std::uint32_t*>(next - 4) == svc;
#endif
}

// fstat would make NFS write the file out.
bool is_stored_file(int file) {
  struct statx status{};
  return syscall(SYS_statx, file, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status) == 0 &&
         (S_ISREG(status.stx_mode) || S_ISBLK(status.stx_mode));
}

}  // namespace

ThreadSampler::ThreadSampler(SignalStack stack, SampleStream& stream) noexcept : stack_(stack), stream_(stream) {
  set_period(plan.first_period);
}

void ThreadSampler::start(bool is_new, ucontext_t* context) noexcept {
  counters_.open();
  if (!is_new) restart();
  has_paused_ = is_paused();
  start_triggers(context != nullptr ? stack_.offer(*context) : stack_.offer());
}

bool ThreadSampler::stop() noexcept {
  if (!is_own_thread()) return false;
  count_time_without_trigger();
  triggers_.stop();
  if (stream_.is_open() && !is_paused() && settle()) record_blocked_elsewhere();
  shortfall.samples += missed_;
  stream_.close();
  counters_.close();
  stack_.withdraw();
  return true;
}

void ThreadSampler::record_rest() noexcept {
  const Uninterrupted guard;
  count_time_without_trigger();
  shortfall.samples += std::exchange(missed_, 0);
  if (is_paused()) return;
  settle();
  if (!open_stream()) return;
  stream_.writer().clear_pending();
  record_blocked_elsewhere();
  counters_.record(&stream_, accounts_.settled_at());
  record_usage(stream_, accounts_.settled_at());
}

void ThreadSampler::set_period(nanoseconds period) noexcept {
  period_ = period;
  period_ticks_ = plan.ticks(period);
  measure_ = plan.ticks(std::min(period, longest_period)) / 4;
  step_ = std::bit_floor(measure_ / 8);
  stale_after_ = 3 * plan.ticks(std::max<nanoseconds>(period, 4ms));
}

void ThreadSampler::start_triggers(bool has_stack) noexcept {
  if (!has_stack) {
    shortfall.had_small_stack = true;
  } else if (!triggers_.start(thread_, period_)) {
    shortfall.had_no_trigger = true;
  }
}

void ThreadSampler::count_time_without_trigger() noexcept {
  if (triggers_.has_timer() || triggers_.has_task_clock() || is_paused() || !settle()) return;
  missed_ += static_cast<std::uint32_t>(std::exchange(accounts_.ran, 0) / period_ticks_);
}

bool ThreadSampler::settle() noexcept {
  if (!std::exchange(has_paused_, false) && gate.resumed_at.load(std::memory_order_relaxed) <= accounts_.settled_at()) {
    accounts_.settle();
    return true;
  }
  restart();
  return false;
}

void ThreadSampler::restart() noexcept {
  accounts_.restart();
  counters_.record(nullptr, {});
  in_short_calls_ = 0;
}

// The first record also gives a pending one a packet to follow.
bool ThreadSampler::open_stream() noexcept {
  if (stream_.is_open()) return true;
  found_no_room_ = !stream_.open();
  if (found_no_room_) return false;
  const Ticks now = accounts_.settled_at();
  affinity_.record_if_changed(stream_, now);
  if (is_usage_due(now)) record_usage(stream_, now);
  return true;
}

void ThreadSampler::on_signal(const siginfo_t& signal, ucontext_t& context) noexcept {
  static_cast<void>(stack_.offer(context));
  if (is_paused()) {
    has_paused_ = true;
    if (!may_record_again()) triggers_.stop();
  } else {
    stack_.run([&] { take_sample(signal, context); });
  }
  triggers_.renew(signal, thread_, period_);
}

// In ticks; 0 if this signal is to give no sample.
std::uint64_t ThreadSampler::weight_of(const siginfo_t& signal, const ucontext_t& context) const noexcept {
  const std::uint64_t ran = accounts_.ran;
  if (!triggers_.has_task_clock() || !triggers_.has_timer()) return ran;
  // The task clock misses the time in the kernel. That is left to the timer, when it finds a system call.
  if (signal.si_code == SI_TIMER) return follows_system_call(context) ? ran : 0;
  return ran > plan.ticks(longest_period) ? ran : std::min(ran, period_ticks_ + step_);
}

void ThreadSampler::take_sample(const siginfo_t& signal, const ucontext_t& context) noexcept {
  if (!settle()) return;
  const std::uint64_t weight = rounded(weight_of(signal, context));
  if (weight == 0) return;
  if (!open_stream()) {
    ++shortfall.samples;
    return;
  }
  const Ticks now = accounts_.settled_at();
  quick_calls_ = 0;
  // A wrapped call's own frames take less than this.
  constexpr std::uintptr_t deepest_call = 8192;
  if (call_frame_.load(std::memory_order_relaxed) - stack_pointer_of(context) > deepest_call) {
    if (call_frame_.exchange(0, std::memory_order_relaxed) != 0) stream_.writer().clear_pending();
    record_blocked_elsewhere();
  }
  if (missed_ != 0 && stream_.add(now, missed, missed_)) missed_ = 0;
  affinity_.record_if_changed(stream_, now);
  const std::uint64_t queued = rounded(accounts_.queued);
  if (!stream_.add(now, sample, stacks::path_of_sample(context), Duration{weight}, Duration{queued}, sched_getcpu())) {
    ++missed_;
    return;
  }
  accounts_.ran -= weight;
  accounts_.queued -= queued;
  counters_.record(&stream_, now);
  if (is_usage_due(now)) record_usage(stream_, now);
  if (plan.slows_down && ++samples_ % samples_at_one_rate == 0 && period_ < longest_period) {
    set_period(std::min(2 * period_, longest_period));
    triggers_.slow_down(period_);
  }
}

int ThreadSampler::change_signal_stack(const stack_t* wanted, stack_t* old) noexcept {
  const HeldSignals held(all_but_faults);
  if (syscall(SYS_sigaltstack, wanted, old) != 0) return -1;
  if (old != nullptr) stack_.hide(*old);
  if (wanted == nullptr || !is_own_thread() || !may_record_again()) return 0;
  const Uncancelled guard;
  count_time_without_trigger();
  triggers_.stop();
  start_triggers(stack_.offer());
  return 0;
}

void ThreadSampler::enter(BlockingCall& call) noexcept {
  if (is_paused()) {
    has_paused_ = true;
    return;
  }
  call.begin = plan.now();
  // After so long without a sample, the thread was off its core. That must not be put down to this call.
  const bool is_stale = call.begin > accounts_.settled_at() + stale_after_ || has_paused_ ||
                        gate.resumed_at.load(std::memory_order_relaxed) > accounts_.settled_at();
  // A library's helper thread that only waits gets no stream.
  const bool wants_stream = !stream_.is_open() && !found_no_room_ &&
                            (number_of_this_thread() || call.kind == Blocking::sleep || call.kind == Blocking::file_io);
  const bool wants_path = stream_.is_open() && quick_calls_ < most_quick_paths;
  Site site = site_at(call.return_address);
  if (is_stale || wants_stream || wants_path) {
    aside([&] {
      if (is_stale || wants_stream) {
        settle();
        if (wants_stream) open_stream();
        record_blocked_elsewhere();
        call.begin = accounts_.settled_at();
      }
      if (stream_.is_open()) site = stacks::path_of_wait(call.return_address);
    });
  }
  call_frame_.store(std::bit_cast<std::uintptr_t>(call.frame), std::memory_order_relaxed);
  if (stream_.is_open()) stream_.writer().set_pending(call.begin, blocking, site, call.kind);
}

// Short calls are added up, and the one that fills the measure takes their time. So each is as likely to be named as it
// is long, and the kernel is asked only a few times a period.
void ThreadSampler::leave(const BlockingCall& call) noexcept {
  if (call.begin == Ticks{} || !may_record_again()) return;
  std::uint64_t length = std::max(plan.now(), call.begin) - call.begin;
  ++quick_calls_;
  if (length < measure_ && length >= plan.ticks(shortest_block) && (in_short_calls_ += length) >= measure_)
    length = std::exchange(in_short_calls_, 0);
  if (length >= measure_ && !is_paused()) aside([&] { record_blocked(call, length); });
  call_frame_.store(0, std::memory_order_relaxed);
  if (stream_.is_open()) stream_.writer().clear_pending();
}

void ThreadSampler::record_blocked(const BlockingCall& call, std::uint64_t length) noexcept {
  quick_calls_ = 0;
  if (!settle()) return;
  const std::uint64_t duration = rounded(std::min(accounts_.blocked, length + step_));
  if (duration == 0) return;
  const Blocking kind = call.file >= 0 && is_stored_file(call.file) ? Blocking::file_io : call.kind;
  if (!stream_.is_open() && (kind != Blocking::file_io || !open_stream())) {
    accounts_.blocked = 0;
    return;
  }
  const Ticks now = accounts_.settled_at();
  if (!stream_.add(now, blocked, stacks::path_of_wait(call.return_address), Duration{duration}, kind)) {
    ++missed_;
    return;
  }
  accounts_.blocked -= duration;
  if (is_usage_due(now)) record_usage(stream_, now);
}

void ThreadSampler::record_blocked_elsewhere() noexcept {
  const std::uint64_t duration = rounded(accounts_.blocked - std::min(accounts_.blocked, in_short_calls_));
  if (duration < measure_) return;
  if (!stream_.is_open() || stream_.add(accounts_.settled_at(), blocked, Site{}, Duration{duration}, Blocking::other))
    accounts_.blocked -= duration;
}

}  // namespace hpctrace::sampling
