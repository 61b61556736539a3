// GCC's OpenMP runtime has no tool interface, but GCC's code also runs on LLVM's.
#pragma once

#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace::launch {

inline constexpr const char* libomp = "libomp.so.5";

struct RuntimeSwap {
  bool is_possible = false;
  // For the user: what will happen, and why.
  std::string explanation;
};

// Empty unless libgomp is among the libraries of the program.
std::optional<RuntimeSwap> plan_runtime_swap(const fs::path& program, const std::vector<fs::path>& libraries,
                                             Environment environment);

}  // namespace hpctrace::launch
