#include "test/unit/stacks/shapes.hpp"

#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace hpctrace::test {
namespace {

volatile std::size_t unknown_size = 100;
Inner* callback = nullptr;

void keep(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

void raise_with(int flags, Inner* inner) {
  callback = inner;
  struct sigaction action{};
  struct sigaction old{};
  action.sa_handler = [](int) { in_variable_frame(callback); };
  action.sa_flags = flags;
  sigaction(SIGUSR1, &action, &old);
  static_cast<void>(raise(SIGUSR1));
  sigaction(SIGUSR1, &old, nullptr);
}

}  // namespace

[[gnu::noinline]] void in_variable_frame(Inner* inner) {
  const void* room = __builtin_alloca(unknown_size);
  keep(room);
  inner();
  keep(room);
}

void in_aligned_variable_frame(Inner* inner) {
  alignas(256) std::array<char, 256> aligned{};
  keep(&aligned);
  keep(__builtin_alloca(unknown_size));
  inner();
  keep(&aligned);
}

void in_frame_of_megabytes(Inner* inner) {
  std::array<char, 4 << 20> room;
  keep(&room);
  inner();
  keep(&room);
}

void in_libc(Inner* inner) {
  callback = inner;
  std::array<int, 2> two{};
  std::qsort(two.data(), two.size(), sizeof(int), [](const void*, const void*) {
    callback();
    return 0;
  });
}

void in_signal_handler(Inner* inner) { raise_with(0, inner); }

void in_signal_handler_on_other_stack(Inner* inner) {
  static std::array<char, 256 << 10> memory;
  const stack_t other{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  stack_t old{};
  sigaltstack(&other, &old);
  raise_with(SA_ONSTACK, inner);
  sigaltstack(&old, nullptr);
}

void call_libraries() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  std::array<char, 64> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), "%g", std::erfc(static_cast<double>(unknown_size) / 99)));
  keep(&text);
}

}  // namespace hpctrace::test

#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .globl in_bare_kernel
in_bare_kernel:
  sub $88, %rsp
  mov %rbx, (%rsp)
  mov %rbp, 8(%rsp)
  mov %rsp, %rbx
  sub $32768, %rsp
  and $-4096, %rsp
  mov $7, %ebp
  call *%rdi
  mov %rbx, %rsp
  mov (%rsp), %rbx
  mov 8(%rsp), %rbp
  add $88, %rsp
  ret
  .popsection
)");
#else
asm(R"(
  .pushsection .text
  .globl in_bare_kernel
in_bare_kernel:
  sub sp, sp, #96
  stp x29, x30, [sp, 16]
  mov x29, #7
  blr x0
  ldp x29, x30, [sp, 16]
  add sp, sp, #96
  ret
  .popsection
)");
#endif
