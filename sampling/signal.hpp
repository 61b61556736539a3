// The sample signal: its handler, and the stack that it runs on.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstddef>
#include <span>

namespace hpctrace::sampling {

// It runs with all other signals held back, on a stack that may be nearly full.
using SampleHandler = void(const siginfo_t& signal, ucontext_t& context) noexcept;

// Signals from glibc still reach glibc's handler. False if the kernel refuses.
bool handle_samples_with(SampleHandler* handler) noexcept;
// glibc installs its own handler when the process makes its first thread. That one ignores samples until this is
// called.
void keep_handler() noexcept;

// A thread's stack may be too small for the kernel's frame, so each gets an alternate one, unless it has its own.
class SignalStack {
 public:
  explicit SignalStack(std::span<char> memory) noexcept : memory_(memory) {}

  // False if the thread has its own, and that has no room for our frame on top of one of the program's.
  [[nodiscard]] bool offer() const noexcept;
  // In a handler, whose return would undo the other.
  [[nodiscard]] bool offer(ucontext_t& context) const noexcept;
  void withdraw() const noexcept;
  // Makes an answer of sigaltstack say what it would without us.
  void hide(stack_t& answer) const noexcept;

  // On this stack, wherever the thread is. Only while signals are held back.
  template <class Work>
  void run(Work work) const noexcept {
    call([](void* own) { (*static_cast<Work*>(own))(); }, &work);
  }

 private:
  void call(void (*function)(void*), void* argument) const noexcept;
  [[nodiscard]] stack_t own() const noexcept { return {memory_.data(), 0, memory_.size()}; }

  std::span<char> memory_;
};

}  // namespace hpctrace::sampling
