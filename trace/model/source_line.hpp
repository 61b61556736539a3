#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace hpctrace {

// Whose code a frame is. `system` is libc and its like, what was inlined from their headers, and Python's interpreter.
enum class Owner : std::uint8_t { program, mpi, openmp, system, tracer };

struct SourceLine {
  // The same for all sites of a function, and after a rebuild. Without a name, "libm.so.6+0x2d10": where it starts.
  std::string function;
  std::string file;  // The binary, where there is no line.
  int line = 0;
  // The call is somewhere in what this line runs.
  bool is_approximate = false;
  Owner owner = Owner::program;
  bool is_unnamed = false;
  std::uint32_t offset = 0;  // Of a call within its function, where there is no line.

  auto operator<=>(const SourceLine&) const = default;
  static auto members(auto& self) {
    return std::tie(self.function, self.file, self.line, self.is_approximate, self.owner, self.is_unnamed, self.offset);
  }

  // The unnamed function that starts there.
  static SourceLine of_address(std::uint64_t address, std::string binary);

  // "solve at /src/solver.c:88". "near" replaces "at" if it is approximate; without a line, "solve+0x1c in app".
  [[nodiscard]] std::string full() const;
  // The same without the file's folder.
  [[nodiscard]] std::string brief() const;
  // "solver.c:88", for sentences.
  [[nodiscard]] std::string place() const;
  // A sentence on how to get the name or the line that this site lacks; empty if it lacks neither.
  [[nodiscard]] std::string symbols_advice() const;
};

}  // namespace hpctrace
