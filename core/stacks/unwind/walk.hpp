// Goes up a stack, frame by frame. It takes no lock, allocates nothing, and faults on no stack.
#pragma once

#include "core/stacks/unwind/registers.hpp"
#include "core/stacks/unwind/rules.hpp"

namespace hpctrace::unwind {

enum class Step : std::uint8_t { moved, thread_start, unknown_code, no_unwind_information, bad_stack };

// The registers of a function's caller, from that function's __builtin_frame_address(0) and __builtin_dwarf_cfa().
// Asking for the first makes the compiler store the frame pointer there, and the return address after it.
inline Registers registers_above(const void* frame_address, const void* cfa) noexcept {
  const auto record = reinterpret_cast<Word>(frame_address);
  Registers registers{.pc = without_signature(word_at(record + sizeof(Word))), .sp = reinterpret_cast<Word>(cfa)};
  registers.followed[frame_column] = {Register::saved, record};
  return registers;
}

class Walk {
 public:
  Walk(const Registers& start, Memory& memory) noexcept
      : memory_(&memory), registers_(start), rule_(rule_at(start.instruction(), memory)) {}

  [[nodiscard]] const Registers& registers() const noexcept { return registers_; }
  [[nodiscard]] ModuleId module() const noexcept { return rule_.module; }
  // Such a frame is the kernel's doing, and nobody's call.
  [[nodiscard]] bool is_signal_return() const noexcept { return rule_.kind == Rule::signal_return; }

  // To the caller, by the unwind information. It stays where it is unless it has `moved`.
  Step step() noexcept;
  // For code that has none, as hand-written kernels and generated code: searches the stack for a return address
  // from which the unwind information leads to the thread's start.
  bool guess() noexcept;

 private:
  class Search;

  [[nodiscard]] std::optional<Registers> caller_by_offsets() const noexcept;
  [[nodiscard]] std::optional<Registers> caller_by_row() const noexcept;
  Step move_to(std::optional<Registers> caller) noexcept;

  Memory* memory_;
  Registers registers_;
  Rule rule_;
};

}  // namespace hpctrace::unwind
