// Gives the loader a wrapper for each MPI name that the program calls.
#include <dlfcn.h>

#include "core/recorder/loaded_module.hpp"
#include "pmpi/definitions.hpp"
#include "pmpi/fortran.hpp"
#include "pmpi/polls.hpp"
#include "pmpi/unrecorded.hpp"

namespace hpctrace::pmpi {
namespace {

Dl_info module_of(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

// Not PMPI_Init's address, which in a non-PIE program may be the program's own PLT entry.
const void* inside_mpi() {
  static const void* address = dlsym(RTLD_NEXT, "PMPI_Init");
  return address;
}

bool records_any(std::string_view group) {
  return std::ranges::any_of(functions(), [group](const Function& function) {
    return function.enter->group == group && gate.filtered.at(function.enter->id) == 0;
  });
}

bool start() {
  std::vector<Declaration> declarations(events.begin(), events.end());
  for (const Function& function : functions())
    declarations.insert(declarations.end(), {*function.enter, *function.exit});
  if (!add_source(provider, "mpi", declarations)) return false;
  explain(std::string("MPI back end: ") + module_of(&next_functions).dli_fname + ", for " +
          module_of(inside_mpi()).dli_fname);
  treat_as_internal(inside_mpi());
  folds_polls = records_are_buffered();
  counts_messages = records_any("point-to-point");
  counts_collectives = records_any("collectives");
  Definitions().add(constants, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_PROC_NULL, MPI_ROOT);
  return true;
}

// A serial stand-in may be loaded beside a real MPI. It has its own types, and unlike a tool it never calls on.
bool leads_to_mpi(const void* next) {
  if (module_of(next).dli_fbase == module_of(inside_mpi()).dli_fbase) return true;
  bool calls_on = false;
  for (const LoadedModule& module : loaded_modules()) {
    if (!module.range().contains(reinterpret_cast<std::uintptr_t>(next))) continue;
    if (is_fortran_binding(module.file_name())) return true;
    module.redirect_imports([&](std::string_view name) {
      calls_on = calls_on || name.starts_with("PMPI_") || name.starts_with("pmpi") || name == "dlsym";
      return nullptr;
    });
  }
  return calls_on;
}

void* bind_fortran(std::string_view name, void* next) {
  for (auto suffix = fortran_suffixes.rbegin(); suffix != fortran_suffixes.rend(); ++suffix) {
    if (!name.ends_with(*suffix)) continue;
    const auto function = find_function(name.substr(0, name.size() - suffix->size()));
    if (!function) return nullptr;
    intercept_fortran_bindings();
    return fortran_entry(*function, next);
  }
  return nullptr;
}

void* bind(std::string_view name, void* next) {
  static const bool is_recording = start();
  if (!is_recording || !leads_to_mpi(next)) return nullptr;
  treat_as_internal(next);
  begin_world();  // In case MPI was started past us.
  if (name.starts_with("mpi")) return bind_fortran(name, next);
  const auto function = find_function(name);
  if (!function) return nullptr;
  next_functions.at(*function) = next;
  return functions()[*function].wrapper;
}

}  // namespace
}  // namespace hpctrace::pmpi

extern "C" [[gnu::visibility("default")]] void* hpctrace_bind_mpi(const char* name, void* next) {
  return hpctrace::pmpi::bind(name, next);
}
