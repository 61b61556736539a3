// Guards for the work that we do on a thread of the program, which must not notice. They need only libc.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>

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

// Also holds signals back: a handler that records must not find us inside malloc, or holding a lock.
class Uninterrupted : Uncancelled {
 public:
  Uninterrupted() noexcept {
    sigset_t held{};
    sigfillset(&held);
    // A blocked fault would kill a program that handles it.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&held, fault);
    pthread_sigmask(SIG_BLOCK, &held, &mask_);
  }
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &mask_, nullptr); }

 private:
  sigset_t mask_{};
};

}  // namespace hpctrace
