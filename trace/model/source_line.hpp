#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace hpctrace {

// Whose code a frame is. `system` is libc and its like.
enum class Owner : std::uint8_t { program, mpi, openmp, system };

struct SourceLine {
  std::string function;
  std::string file;  // The binary, where there is no line.
  int line = 0;
  // The call is somewhere in what this line runs.
  bool is_approximate = false;
  Owner owner = Owner::program;

  auto operator<=>(const SourceLine&) const = default;
  static auto members(auto& self) {
    return std::tie(self.function, self.file, self.line, self.is_approximate, self.owner);
  }

  static SourceLine of_address(std::uint64_t address, std::string binary);

  // "solve at /src/solver.c:88". "near" replaces "at" if it is approximate; without a line, "solve+0x1c in app".
  [[nodiscard]] std::string full() const;
  // The same without the file's folder.
  [[nodiscard]] std::string brief() const;
  // "solver.c:88", for sentences.
  [[nodiscard]] std::string place() const;
};

}  // namespace hpctrace
