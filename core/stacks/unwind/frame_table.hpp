// A module's call frame information: for each instruction, how to find the caller's registers.
#pragma once

#include "core/stacks/unwind/dwarf_bytes.hpp"
#include "core/stacks/unwind/machine.hpp"
#include "core/stacks/unwind/modules.hpp"

namespace hpctrace::unwind {

// The registers that we follow from frame to frame. Compilers find a frame by no other.
inline constexpr std::array followed_registers{link_register, frame_pointer, base_pointer, stack_pointer};
inline constexpr std::size_t link_column = 0, frame_column = 1, base_column = 2, stack_column = 3;

// The CFA, or canonical frame address, is the stack pointer before the call.
struct Recipe {
  enum Kind : std::uint8_t {
    unchanged,      // caller's = callee's
    undefined,      // Of the return address: this is the thread's first frame.
    at_offset,      // caller's = *(CFA + offset)
    is_offset,      // caller's = CFA + offset
    is_register,    // caller's = callee's `source` + offset
    at_expression,  // caller's = *expression(CFA)
    is_expression,  // caller's = expression(CFA)
  };
  Kind kind = unchanged;
  unsigned source = 0;
  Word offset = 0;
  DwarfBytes expression{};
};

struct Row {
  Recipe cfa;  // is_register or is_expression
  std::array<Recipe, followed_registers.size()> registers;
  bool is_signal_return = false;
};

// Empty if the module says nothing of that instruction, or nothing that makes sense.
std::optional<Row> row_at(const Module& module, Word address, Memory& memory) noexcept;

}  // namespace hpctrace::unwind
