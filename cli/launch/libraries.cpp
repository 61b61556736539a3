#include "cli/launch/libraries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/launch/foreground.hpp"
#include "cli/launch/libgomp.hpp"
#include "cli/launch/linking.hpp"
#include "core/format/plugin.h"
#include "core/support/installation.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {
namespace {

void load_plugins(const Settings& settings, Environment& environment) {
  std::vector<std::string> paths;
  for (const fs::path& plugin : settings.plugins) {
    const std::string advice = "Give the path of a file that 'hpctrace wrap' has made.";
    if (!fs::is_regular_file(plugin))
      throw Error(fmt::format("there is no plug-in {}. {}", printable(plugin.native()), advice));
    const std::string bytes = read_file(plugin).value_or("");
    if (!bytes.starts_with("\177ELF") || bytes.find(HPCTRACE_HOST_ENTRY) == std::string::npos)
      throw Error(fmt::format("{} is no plug-in for this hpctrace. {}", printable(plugin.native()), advice));
    paths.push_back(fs::canonical(plugin));
    preload(paths.back(), environment);
  }
  if (!paths.empty()) environment.set("HPCTRACE_PLUGIN", fmt::format("{}", fmt::join(paths, ",")));
}

}  // namespace

void load_libraries(const std::vector<std::string>& command, const Settings& settings, bool speaks,
                    Environment& environment) {
  std::optional<RuntimeSwap> swap;
  for (const fs::path& program : programs_among(command)) {
    const std::vector<fs::path> libraries = libraries_of(program, environment);
    // One refusal holds for the whole command.
    if (settings.use_libomp && (!swap || swap->is_possible)) {
      if (auto plan = plan_runtime_swap(program, libraries, environment)) swap = plan;
    }
    // A process that records says so itself, but without MPI none may.
    if (speaks && !find_library(libraries, "libmpi")) {
      if (const auto reason = why_openmp_is_unseen(program, libraries, environment))
        say("OpenMP is not traced, because " + *reason);
    }
    // It reaches OMPT by opening "libomp.so", which may lie nowhere but beside it.
    if (const auto offload = find_library(libraries, "libomptarget")) {
      const std::string others = environment.get("LD_LIBRARY_PATH").value_or("");
      environment.set("LD_LIBRARY_PATH", others + (others.empty() ? "" : ":") + offload->parent_path().string());
    }
  }
  if (swap) {
    if (speaks) say(swap->explanation);
    if (swap->is_possible) environment.prepend("LD_PRELOAD", swap->libomp);
  }
  const fs::path loader = Installation::of_command().loader();
  if (!fs::exists(loader)) throw Error(loader.string() + " is missing. Install hpctrace again.");
  load_plugins(settings, environment);
  // The loader answers for this variable too, but nothing says that CUDA's driver must ask through getenv.
  const fs::path cuda = Installation::of_command().cuda_back_end();
  if (fs::exists(cuda) && !environment.get("CUDA_INJECTION64_PATH") && std::ranges::count(settings.exclude, "gpu") == 0)
    environment.set("CUDA_INJECTION64_PATH", cuda.native());
  preload(loader, environment);
}

}  // namespace hpctrace::launch
