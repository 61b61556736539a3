#include "cli/launch/libgomp.hpp"

#include <fmt/format.h>

#include "cli/launch/linking.hpp"

namespace hpctrace::launch {

std::optional<RuntimeSwap> plan_runtime_swap(const fs::path& program, const std::vector<fs::path>& libraries,
                                             Environment environment) {
  const auto libgomp = find_library(libraries, "libgomp");
  if (!libgomp) return std::nullopt;
  const std::string name = program.filename();
  const auto refusal = [&](const std::string& reason) {
    return RuntimeSwap{false, fmt::format("{} stays on libgomp, so its OpenMP is not traced: {}.", name, reason)};
  };
  environment.prepend("LD_PRELOAD", libomp);
  if (!find_library(libraries_of(program, environment), libomp)) {
    return refusal("LLVM's libomp is not installed (on Debian, libomp5-19)");
  }
  // The program would be split between two runtimes.
  if (const auto missing = symbols_taken_from(*libgomp, program, environment); !missing.empty()) {
    return refusal(
        fmt::format("it needs {}, which libomp lacks. Build it with Clang to trace it", fmt::join(missing, ", ")));
  }
  return RuntimeSwap{true,
                     fmt::format("{} runs on LLVM's libomp, because libgomp cannot be traced (--keep-libgomp turns "
                                 "this off). GCC's code hides static loops and master regions, gives single no end, "
                                 "and makes sections look like loops and all barriers look alike.",
                                 name)};
}

}  // namespace hpctrace::launch
