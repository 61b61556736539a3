// What a program's file says about its OpenMP runtime, and the swap of GCC's for LLVM's on request.
#pragma once

#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace::launch {

// As Debian, LLVM itself and Intel name it.
inline constexpr std::array libomp_names{"libomp.so.5", "libomp.so", "libiomp5.so"};

struct RuntimeSwap {
  bool is_possible = false;
  // For the user: what will happen, and why.
  std::string explanation;
  std::string libomp{};
};

// Empty unless it is certain to go untraced. The reason ends with the way out.
std::optional<std::string> why_openmp_is_unseen(const fs::path& program, const std::vector<fs::path>& libraries,
                                                const Environment& environment);

// Empty unless libgomp is among the libraries of the program.
std::optional<RuntimeSwap> plan_runtime_swap(const fs::path& program, const std::vector<fs::path>& libraries,
                                             Environment environment);

}  // namespace hpctrace::launch
