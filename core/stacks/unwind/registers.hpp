// The registers of one frame.
#pragma once

#include "core/stacks/unwind/frame_table.hpp"

namespace hpctrace::unwind {

// A saved register is read only once it is needed, so a path depends on as few words as can be.
struct Register {
  enum Kind : std::uint8_t { unknown, known, saved };
  Kind kind = unknown;
  Word word = 0;  // The value, or its address.

  [[nodiscard]] std::optional<Word> value(Memory& memory) const noexcept {
    if (kind == saved) return memory.read(word);
    return kind == known ? std::optional(word) : std::nullopt;
  }
};

struct Registers {
  Word pc = 0;
  Word sp = 0;
  std::array<Register, stack_column> followed{};
  // If a signal has interrupted this frame, its ucontext_t. `pc` is then an instruction, and else a return address.
  Word context = 0;

  static std::optional<Registers> in_context(Word context, Memory& memory) noexcept;

  // The one place for the "minus one": a call may be its function's last instruction.
  [[nodiscard]] Word instruction() const noexcept { return context != 0 ? pc : pc - 1; }
  [[nodiscard]] Register locate(Word number) const noexcept;
  // What a DWARF expression gives. Its stack starts with `cfa`, if there is one.
  [[nodiscard]] std::optional<Word> evaluate(DwarfBytes expression, std::optional<Word> cfa,
                                             Memory& memory) const noexcept;
};

}  // namespace hpctrace::unwind
