// What sends a thread the sample signal. Neither trigger fires while the thread sleeps, so no call ends with EINTR.
// All of this is safe in a signal handler.
#pragma once

#include <csignal>

#include "sampling/plan.hpp"

namespace hpctrace::sampling {

// Those of the plan, for the calling thread.
class Triggers {
 public:
  // False if the kernel gives none.
  bool start(pid_t thread, nanoseconds period) noexcept;
  void stop() noexcept;
  // After every signal.
  void renew(const siginfo_t& signal, pid_t thread, nanoseconds period) noexcept;
  // The timer. A task clock follows when it is renewed.
  void slow_down(nanoseconds period) const noexcept;

  [[nodiscard]] bool has_timer() const noexcept { return timer_ >= 0; }
  [[nodiscard]] bool has_task_clock() const noexcept { return task_clock_ != nullptr; }

 private:
  int timer_ = -1;
  void* task_clock_ = nullptr;
  bool awaits_task_clock_ = false;
};

// Has another thread get one signal once it runs, so that it can set itself up.
void invite(pid_t thread) noexcept;
// Whether this is that signal. Its timer is then deleted.
bool accept_invitation(const siginfo_t& signal) noexcept;

}  // namespace hpctrace::sampling
