// Guards for the work that we do on a thread of the program, which must not notice. They need only libc.
#pragma once

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

namespace hpctrace {

// Keeps errno, and leaves a pending cancellation to the program's own next cancellation point.
class Uncancelled {
 public:
  Uncancelled() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  Uncancelled(const Uncancelled&) = delete;
  Uncancelled& operator=(const Uncancelled&) = delete;
  ~Uncancelled() {
    pthread_setcancelstate(state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int state_ = PTHREAD_CANCEL_ENABLE;
};

// The signal that takes samples is the one that glibc keeps for setuid. So no program can block it, wait for it or
// change its handler, and debuggers pass it on in silence.
inline constexpr int sample_signal = __SIGRTMIN + 1;

// A set of signals as the kernel has it. glibc's functions would leave the sample signal out.
using SignalMask = std::uint64_t;
constexpr SignalMask mask_of(int signal) { return SignalMask{1} << (signal - 1); }
// A blocked fault would kill a program that handles it.
inline constexpr SignalMask all_but_faults =
    ~(mask_of(SIGSEGV) | mask_of(SIGBUS) | mask_of(SIGFPE) | mask_of(SIGILL) | mask_of(SIGTRAP) | mask_of(SIGSYS));

class HeldSignals {
 public:
  explicit HeldSignals(SignalMask held) noexcept { syscall(SYS_rt_sigprocmask, SIG_BLOCK, &held, &mask_, sizeof held); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask_, nullptr, sizeof mask_); }

 private:
  SignalMask mask_ = 0;
};

// Also holds signals back: a handler that records must not find us inside malloc, or holding a lock.
class Uninterrupted : Uncancelled {
 public:
  Uninterrupted() noexcept : held_(all_but_faults) {}

 private:
  HeldSignals held_;
};

}  // namespace hpctrace
