// Goes up a stack, frame by frame. It takes no lock, allocates nothing, and faults on no stack.
#pragma once

#include "core/stacks/unwind/registers.hpp"
#include "core/stacks/unwind/rules.hpp"

namespace hpctrace::unwind {

enum class Step : std::uint8_t { moved, thread_start, unknown_code, no_unwind_information, bad_stack };

// The registers of the caller of the function that this is inlined into, which must stay where it is meanwhile.
// Asking for the frame's address makes the compiler store the frame pointer there, and the return address after it.
[[gnu::always_inline]] inline Registers registers_of_caller() noexcept {
  const auto frame = reinterpret_cast<Word>(__builtin_frame_address(0));
  Registers registers{.pc = without_signature(reinterpret_cast<Word>(__builtin_return_address(0))),
                      .sp = reinterpret_cast<Word>(__builtin_dwarf_cfa())};
  registers.followed[frame_column] = {Register::saved, frame};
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
