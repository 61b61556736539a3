#include "core/recorder/openmp.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <strings.h>

#include <cerrno>
#include <set>

#include "core/recorder/loaded_module.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace::omp {
namespace {

using Modules = std::span<const LoadedModule>;

constinit std::atomic<bool> is_ompt_tool = false;

bool is_ours(const LoadedModule& module) { return module.file_name().starts_with("libhpctrace"); }
bool is_like_libomp(const LoadedModule& module) { return module.definition("__kmpc_fork_call").has_value(); }

std::string_view name_of(const LoadedModule& module) {
  return module.name().empty() ? program_invocation_short_name : module.file_name();
}

// Empty if the runtime will ask us to be its tool, or has.
std::string why_no_ompt(const LoadedModule& runtime, Modules modules) {
  if (is_ompt_tool) return {};
  if (!runtime.definition("ompt_start_tool"))
    return fmt::format("{} has no tool interface (OMPT). Use a runtime that has it", name_of(runtime));
  if (const char* tool = std::getenv("OMP_TOOL"); tool != nullptr && *tool != '\0' && strcasecmp(tool, "enabled") != 0)
    return "OMP_TOOL turns tools off. Unset it";
  const LoadedModule* first = module_at(std::bit_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, "ompt_start_tool")), modules);
  if (first == nullptr || is_ours(*first) || is_like_libomp(*first)) return {};
  return fmt::format("OpenMP takes one tool, and the one in {} comes first. Run without that", name_of(*first));
}

// Empty if the regions that `user` starts through this import are recorded, or if it has started none.
std::string why_unseen(const LoadedModule& user, const Import& import, Modules modules) {
  const LoadedModule* callee = module_at(import.target(), modules);
  if (callee == nullptr || callee == &user || is_ours(*callee)) return {};
  if (is_like_libomp(*callee)) return why_no_ompt(*callee, modules);
  if (!is_libgomp(*callee)) {
    return import.name.starts_with("GOMP_")
               ? fmt::format("the calls of {} go to {}. Run without that", name_of(user), name_of(*callee))
               : "";
  }
  return fmt::format("{} calls {} directly. Preload libhpctrace.so, set LD_BIND_NOW=1, and do not link with -pg",
                     name_of(user), name_of(*callee));
}

// It may be stripped, so it is known by a function that few others import and a variable that only it reads.
bool has_static_libgomp(const LoadedModule& module) {
  return !module.imports({"pthread_attr_setaffinity_np"}).empty() && !is_ours(module) && !is_libgomp(module) &&
         !is_like_libomp(module) && module.has_constant("GOMP_SPINCOUNT");
}

}  // namespace

bool add_runtime(std::string_view description) noexcept {
  const Uncancelled guard;
  static const bool is_recorded = add_source(provider, "openmp", events);
  if (!is_recorded) return false;
  Definitions().add(core::property, core::openmp_runtime_key, description);
  explain(fmt::format("OpenMP runtime: {}", description));
  return true;
}

void note_ompt_start() noexcept { is_ompt_tool = true; }

bool is_libgomp(const LoadedModule& module) {
  return module.defines_version("GOMP_1.0") && module.definition("omp_get_thread_num") && !is_like_libomp(module);
}

void warn_of_unseen() noexcept {
  const Uncancelled guard;
  static auto& said = *new std::set<std::string>;
  const auto say_once = [](const std::string& reason) {
    if (!reason.empty() && said.insert(reason).second)
      warn_unseen(Runtime::openmp, fmt::format("OpenMP is not traced, because {}.", reason));
  };
  const std::vector<LoadedModule> modules = loaded_modules();
  for (const LoadedModule& module : modules) {
    if (has_static_libgomp(module))
      say_once(fmt::format("libgomp is linked statically into {}. Link it dynamically", name_of(module)));
    for (const Import& import : module.imports({"GOMP_parallel", "__kmpc_fork_call"}))
      say_once(why_unseen(module, import, modules));
  }
}

Id reserve_ids(U64 count) noexcept {
  // Whole blocks, each less its first id, so that none is zero.
  static constinit std::atomic<Id> reserved = 0;
  return reserved.fetch_add((count / id_block + 1) * id_block, std::memory_order_relaxed) + 1;
}

}  // namespace hpctrace::omp
