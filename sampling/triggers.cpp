#include "sampling/triggers.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <bit>
#include <utility>

namespace hpctrace::sampling {
namespace {

enum Purpose : std::uint8_t { for_samples, for_invitation };

// The kernel's id, or -1.
int make_timer(pid_t thread, Purpose purpose) {
  // As pthread_getcpuclockid spells the scheduler's clock of one thread.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sample_signal;
  event.sigev_value.sival_int = purpose;
  event._sigev_un._tid = thread;
  int timer = -1;
  return syscall(SYS_timer_create, clock, &event, &timer) == 0 ? timer : -1;
}

void set_timer(int timer, nanoseconds first, nanoseconds period) {
  const auto split = [](nanoseconds span) {
    return timespec{span.count() / 1'000'000'000, span.count() % 1'000'000'000};
  };
  const itimerspec times{.it_interval = split(period), .it_value = split(first)};
  syscall(SYS_timer_settime, timer, 0, &times, nullptr);
}

// A task clock's signals queue up while they are blocked, and one too many becomes a deadly SIGIO. So it stops by
// itself after this many, and the last one has it replaced.
constexpr int signals_of_task_clock = 256;

// The mapping keeps the event, so the program finds no descriptor of ours.
void* map_task_clock(pid_t thread, nanoseconds period) {
  const int file = open_task_clock(period);
  if (file < 0) return nullptr;
  const f_owner_ex owner{F_OWNER_TID, thread};
  const bool signals = syscall(SYS_fcntl, file, F_SETOWN_EX, &owner) == 0 &&
                       syscall(SYS_fcntl, file, F_SETSIG, sample_signal) == 0 &&
                       syscall(SYS_fcntl, file, F_SETFL, O_ASYNC) == 0 &&
                       syscall(SYS_ioctl, file, PERF_EVENT_IOC_REFRESH, long{signals_of_task_clock}) == 0;
  const long page = signals ? syscall(SYS_mmap, nullptr, long{getpagesize()}, PROT_READ, MAP_SHARED, file, 0L) : -1;
  syscall(SYS_close, file);
  return page != -1 ? std::bit_cast<void*>(page) : nullptr;
}

}  // namespace

bool Triggers::start(pid_t thread, nanoseconds period) noexcept {
  if (plan.timer) timer_ = make_timer(thread, for_samples);
  // A task clock costs more than a short thread, so it waits for the timer's first signal.
  awaits_task_clock_ = plan.uses_task_clock && has_timer();
  if (plan.uses_task_clock && !has_timer()) task_clock_ = map_task_clock(thread, period);
  slow_down(period);
  return has_timer() || has_task_clock();
}

void Triggers::stop() noexcept {
  if (has_timer()) syscall(SYS_timer_delete, std::exchange(timer_, -1));
  if (has_task_clock()) syscall(SYS_munmap, std::exchange(task_clock_, nullptr), long{getpagesize()});
}

void Triggers::renew(const siginfo_t& signal, pid_t thread, nanoseconds period) noexcept {
  if (std::exchange(awaits_task_clock_, false) && has_timer()) task_clock_ = map_task_clock(thread, period);
  if (signal.si_code == POLL_HUP && has_task_clock())
    syscall(SYS_munmap, std::exchange(task_clock_, map_task_clock(thread, period)), long{getpagesize()});
}

void Triggers::slow_down(nanoseconds period) const noexcept {
  period = std::max(period, plan.timer.value_or(period));
  if (has_timer()) set_timer(timer_, period, period);
}

// A timer that has expired by the time it is set would fire at once, and could interrupt a call.
void invite(pid_t thread) noexcept {
  const int timer = plan.timer ? make_timer(thread, for_invitation) : -1;
  if (timer >= 0) set_timer(timer, std::chrono::microseconds(100), {});
}

bool accept_invitation(const siginfo_t& signal) noexcept {
  if (signal.si_code != SI_TIMER || signal.si_value.sival_int != for_invitation) return false;
  syscall(SYS_timer_delete, signal.si_timerid);
  return true;
}

}  // namespace hpctrace::sampling
