#include "sampling/signal.hpp"

#include <sys/auxv.h>

#include <atomic>
#include <bit>

#include "core/support/uninterrupted.hpp"

extern "C" void hpctrace_call_on_stack(void* argument, void (*function)(void*), void* top);
extern "C" void hpctrace_sigreturn();

// From glibc 2.32. Earlier ones set their own handler at start-up, and never again.
// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] char __libc_single_threaded;

namespace hpctrace::sampling {
namespace {

using RawHandler = void (*)(int, siginfo_t*, void*);

// glibc's sigaction refuses this signal.
struct KernelAction {
  RawHandler handler;
  unsigned long flags;
  void (*restorer)();
  SignalMask mask;
};

SampleHandler* sample_handler = nullptr;
constinit std::atomic<RawHandler> glibc_handler = nullptr;
constinit std::atomic<bool> is_settled = false;
std::size_t least_stack = 0;

void dispatch(int number, siginfo_t* signal, void* context) {
  if (signal->si_code == SI_TIMER || signal->si_code == POLL_IN || signal->si_code == POLL_HUP) {
    const int program_errno = errno;
    sample_handler(*signal, *static_cast<ucontext_t*>(context));
    errno = program_errno;
  } else if (const RawHandler handler = glibc_handler) {
    handler(number, signal, context);
  }
}

bool install() {
  KernelAction action{};
  if (syscall(SYS_rt_sigaction, sample_signal, nullptr, &action, sizeof action.mask) != 0) return false;
  if (action.handler == dispatch) return true;
  if ((action.flags & SA_SIGINFO) != 0) glibc_handler = action.handler;
  action = {dispatch, SA_SIGINFO | SA_RESTART | SA_ONSTACK, nullptr, all_but_faults};
#if defined(__x86_64__)
  constexpr unsigned long has_restorer = 0x04000000;
  action.flags |= has_restorer;
  action.restorer = hpctrace_sigreturn;
#endif
  return syscall(SYS_rt_sigaction, sample_signal, &action, nullptr, sizeof action.mask) == 0;
}

stack_t current_stack() {
  stack_t stack{};
  syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

constexpr stack_t no_stack{nullptr, SS_DISABLE, 0};

}  // namespace

bool handle_samples_with(SampleHandler* handler) noexcept {
  sample_handler = handler;
  // Kernels that do not give the size of a signal's frame have none larger than this.
  constexpr unsigned long frame_size_entry = 51;
  const std::size_t frame = getauxval(frame_size_entry);
  least_stack = 2 * (frame != 0 ? frame : 5120) + 1024;
  return install();
}

void keep_handler() noexcept {
  if (is_settled.load(std::memory_order_relaxed) || (&__libc_single_threaded != nullptr && __libc_single_threaded != 0))
    return;
  install();
  is_settled = true;
}

bool SignalStack::offer() const noexcept {
  const stack_t ours = own();
  const std::size_t size = current_stack().ss_size;
  return size != 0 ? size >= least_stack : syscall(SYS_sigaltstack, &ours, nullptr) == 0;
}

bool SignalStack::offer(ucontext_t& context) const noexcept {
  if (context.uc_stack.ss_size == 0) context.uc_stack = own();
  return context.uc_stack.ss_size >= least_stack;
}

void SignalStack::withdraw() const noexcept {
  if (current_stack().ss_sp == memory_.data()) syscall(SYS_sigaltstack, &no_stack, nullptr);
}

void SignalStack::hide(stack_t& answer) const noexcept {
  if (answer.ss_sp == memory_.data()) answer = no_stack;
}

void SignalStack::call(void (*function)(void*), void* argument) const noexcept {
  const auto offset =
      std::bit_cast<std::uintptr_t>(__builtin_frame_address(0)) - std::bit_cast<std::uintptr_t>(memory_.data());
  if (offset < memory_.size()) {
    function(argument);
  } else {
    hpctrace_call_on_stack(argument, function, memory_.data() + memory_.size());
  }
}

}  // namespace hpctrace::sampling
