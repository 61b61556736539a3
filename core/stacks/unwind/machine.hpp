// What unwinding needs to know of the processor and the kernel. Registers go by their DWARF numbers.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "core/stacks/unwind/memory.hpp"

namespace hpctrace::unwind {

// The call instruction that ends at a return address.
struct CallInstruction {
  std::optional<Word> target;  // Empty if it goes through a pointer.
  bool is_import = false;      // The pointer is a slot of the global offset table.
};
std::optional<CallInstruction> call_before(Word return_address, Memory& memory) noexcept;
// Whether the code here is an entry of a procedure linkage table.
bool is_import_stub(Word address, Memory& memory) noexcept;
// For the kernel's own code that a signal handler returns to, which need not have unwind information.
bool is_signal_return(Word address, Memory& memory) noexcept;

#if defined(__x86_64__)

inline constexpr unsigned frame_pointer = 6, stack_pointer = 7, link_register = 16, program_counter = 16;
// Intel's compilers and the dynamic linker keep the frame's address here while they align the stack.
inline constexpr unsigned base_pointer = 3;
inline constexpr bool has_link_register = false;
// From the stack pointer with which a signal handler returns.
inline constexpr Word signal_context_offset = 0;

constexpr std::optional<Word> offset_in_context(unsigned number) {
  constexpr std::array<Word, 17> places{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  if (number >= places.size()) return std::nullopt;
  return offsetof(ucontext_t, uc_mcontext.gregs) + sizeof(Word) * places[number];
}

inline Word without_signature(Word return_address) noexcept { return return_address; }

#elif defined(__aarch64__)

inline constexpr unsigned frame_pointer = 29, stack_pointer = 31, link_register = 30, program_counter = 32;
inline constexpr unsigned base_pointer = 19;
inline constexpr bool has_link_register = true;
inline constexpr Word signal_context_offset = sizeof(siginfo_t);

constexpr std::optional<Word> offset_in_context(unsigned number) {
  if (number > program_counter) return std::nullopt;
  return offsetof(ucontext_t, uc_mcontext.regs) + sizeof(Word) * number;
}

// XPACLRI, which does nothing on a processor without pointer authentication.
inline Word without_signature(Word return_address) noexcept {
  register Word link asm("x30") = return_address;
  asm("hint #7" : "+r"(link));
  return link;
}

#else
#error "hpctrace unwinds on x86-64 and aarch64 only"
#endif

}  // namespace hpctrace::unwind
