#include "cli/launch/libgomp.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "cli/launch/linking.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {

std::optional<std::string> why_openmp_is_unseen(const fs::path& program, const std::vector<fs::path>& libraries,
                                                const Environment& environment) {
  if (find_library(libraries, "libomp") || find_library(libraries, "libiomp")) {
    const std::string tool = lower_case(environment.get("OMP_TOOL").value_or(""));
    if (tool.empty() || tool == "enabled") return std::nullopt;
    return "OMP_TOOL turns tools off. Unset it.";
  }
  if (find_library(libraries, "libgomp")) return std::nullopt;
  // It may be stripped, so it is known by the prefix of its messages and a variable that only it reads.
  const Mapping file(try_open(program, O_RDONLY), Mapping::Access::read);
  const std::string_view bytes = file.bytes();
  const auto has = [bytes](std::string_view text) {
    return memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  };
  std::error_code ignored;
  if (!bytes.starts_with("\177ELF") || !has("GOMP_SPINCOUNT") || !has("\nlibgomp: ") ||
      fs::equivalent(program, "/proc/self/exe", ignored)) {
    return std::nullopt;
  }
  return fmt::format("libgomp is linked statically into {}. Link it dynamically.",
                     printable(program.filename().native()));
}

std::optional<RuntimeSwap> plan_runtime_swap(const fs::path& program, const std::vector<fs::path>& libraries,
                                             Environment environment) {
  const auto libgomp = find_library(libraries, "libgomp");
  if (!libgomp) return std::nullopt;
  const std::string name = program.filename();
  const auto refusal = [&](const std::string& reason) {
    return RuntimeSwap{false, fmt::format("{} stays on libgomp despite --use-libomp: {}.", name, reason)};
  };
  const auto* libomp = std::ranges::find_if(libomp_names, [&](const char* file) {
    Environment trial = environment;
    trial.prepend("LD_PRELOAD", file);
    return find_library(libraries_of(program, trial), file).has_value();
  });
  if (libomp == libomp_names.end()) return refusal("LLVM's libomp is not installed (on Debian, libomp5-19)");
  environment.prepend("LD_PRELOAD", *libomp);
  // The program would be split between two runtimes.
  if (const auto missing = symbols_taken_from(*libgomp, program, environment); !missing.empty()) {
    return refusal(fmt::format("it needs {}, which libomp lacks", fmt::join(missing, ", ")));
  }
  return RuntimeSwap{true,
                     fmt::format("{} runs on LLVM's libomp in place of libgomp. Its results can change, and so can "
                                 "its pinning and stack sizes. Without --use-libomp, it is traced on libgomp.",
                                 name),
                     *libomp};
}

}  // namespace hpctrace::launch
