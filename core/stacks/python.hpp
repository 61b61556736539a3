// The frames of Python code, read from the interpreter's own structures. The program is not changed in any way.
#pragma once

#include "core/events/stacks.hpp"
#include "core/stacks/unwind/modules.hpp"

namespace hpctrace::unwind {

struct PythonFrame {
  Word code;
  Word sp;  // Somewhere in the native frame that runs it.
  U32 line;
};

// For each new module. A version whose structures we do not know is left alone.
void look_for_python(const LoadedModule& loaded, const Module& module) noexcept;
bool is_python_interpreter(ModuleId module) noexcept;

// This thread's, innermost first. Returns how many.
std::size_t read_python_frames(std::span<PythonFrame> frames, Memory& memory) noexcept;

// In UTF-8.
class PythonNames {
 public:
  PythonNames(const PythonFrame& frame, Memory& memory) noexcept;
  PythonNames(const PythonNames&) = delete;
  PythonNames& operator=(const PythonNames&) = delete;

  [[nodiscard]] Text function() const noexcept { return function_; }
  [[nodiscard]] Text file() const noexcept { return file_; }

 private:
  std::array<char, 256> function_bytes_;
  std::array<char, 768> file_bytes_;
  Text function_;
  Text file_;
};

}  // namespace hpctrace::unwind
