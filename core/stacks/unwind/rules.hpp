// How to get from a frame to its caller, remembered for each instruction. All threads and signal handlers share it.
#pragma once

#include "core/stacks/unwind/frame_table.hpp"

namespace hpctrace::unwind {

struct Rule {
  enum Kind : std::uint8_t {
    none,           // There is no unwind information.
    outermost,      // There is no caller.
    signal_return,  // The caller's registers are in the ucontext_t at the stack pointer.
    offsets,        // CFA = cfa_register + cfa_offset; caller's register i = *(CFA + saved[i]), or unchanged for 0.
    general,        // Too rare to keep: read the row again.
  };
  Kind kind = none;
  std::uint8_t cfa_register = 0;
  ModuleId module = 0;  // 0 outside any.
  std::int32_t cfa_offset = 0;
  std::array<std::int32_t, followed_registers.size()> saved{};
};

Rule rule_at(Word instruction, Memory& memory) noexcept;

}  // namespace hpctrace::unwind
