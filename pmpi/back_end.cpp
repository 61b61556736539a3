// Gives the loader a wrapper for each MPI name that the program calls.
#include <dlfcn.h>

#include <cstring>
#include <mutex>

#include "core/recorder/loaded_module.hpp"
#include "core/support/text.hpp"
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
constinit std::atomic<const void*> inside_mpi = nullptr;

// The dynamic linker finds our imports only if MPI is in the global scope, and a plug-in's or Python's is not.
void link_to(void* library) {
  const std::vector<LoadedModule> modules = loaded_modules();
  const LoadedModule& own = *module_at(reinterpret_cast<std::uintptr_t>(&inside_mpi), modules);
  for (const Import& import : own.imports({"PMPI_", "ompi_"})) {
    if (*std::bit_cast<void**>(import.slot) == nullptr)
      own.redirect(import, dlsym(library, std::string(import.name).c_str()));
  }
  inside_mpi = dlsym(library, "PMPI_Init");
}

bool records_any(std::string_view group) {
  return std::ranges::any_of(functions(), [group](const Function& function) {
    return function.enter->group == group && gate.filtered.at(function.enter->id) == 0;
  });
}

// "MPICH 4.0.2", from a page of text that begins "MPICH Version:\t4.0.2". Open MPI's goes on after a comma.
std::string library_version() {
  std::string page(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  PMPI_Get_library_version(page.data(), &length);
  page.resize(std::strcspn(page.c_str(), ",\n"));
  std::string version;
  for (const std::string_view word : split(page, " \t")) {
    if (word != "Version:") version.append(version.empty() ? "" : " ").append(word);
  }
  return version;
}

bool start() {
  std::vector<Declaration> declarations(events.begin(), events.end());
  for (const Function& function : functions())
    declarations.insert(declarations.end(), {*function.enter, *function.exit});
  if (!add_source(provider, "mpi", declarations)) return false;
  stacks::start();
  explain(std::string("MPI back end: ") + module_of(&next_functions).dli_fname + ", for " +
          module_of(inside_mpi).dli_fname);
  treat_as_internal(inside_mpi);
  folds_polls = records_are_buffered();
  counts_messages = records_any("point-to-point");
  counts_collectives = records_any("collectives");
  Definitions().add(constants, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_PROC_NULL, MPI_ROOT);
  Definitions().add(core::property, core::mpi_library_key, library_version());
  return true;
}

// A serial stand-in may be loaded beside a real MPI. It has its own types, and unlike a tool it never calls on.
bool leads_to_mpi(const void* next) {
  if (module_of(next).dli_fbase == module_of(inside_mpi).dli_fbase) return true;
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

// From its C name, or that of a Fortran binding.
std::optional<unsigned> function_called(std::string_view name) {
  if (name.starts_with("MPI")) return find_function(name);
  for (auto suffix = fortran_suffixes.rbegin(); suffix != fortran_suffixes.rend(); ++suffix) {
    if (name.ends_with(*suffix)) return find_function(name.substr(0, name.size() - suffix->size()));
  }
  return std::nullopt;
}

// A PMPI layer's definition, if that comes before ours.
const void* definition_ahead_of_us(const char* name) {
  const void* first = dlsym(RTLD_DEFAULT, name);
  const auto is_beside = [first](const void* other) {
    return module_of(first).dli_fbase == module_of(other).dli_fbase;
  };
  return is_beside(dlsym(RTLD_DEFAULT, "hpctrace_preloaded")) || is_beside(inside_mpi) ? nullptr : first;
}

void check_start_was_seen(std::string_view function) {
  static constinit std::atomic<bool> is_seen = false;
  if (function == "MPI_Init" || function == "MPI_Init_thread") is_seen = true;
  if (begin_world() && !is_seen)
    warn_unseen(Runtime::mpi, "MPI_Init was called in a way that hpctrace cannot see, and so may other MPI calls be.");
}

void* bind(const char* called, void* next) {
  static const bool is_recording = start();
  const bool is_profiling = *called == 'P' || *called == 'p';
  const char* name = is_profiling ? called + 1 : called;
  const auto index = function_called(name);
  if (!is_recording || !index || !leads_to_mpi(next)) return nullptr;
  const Function& function = functions()[*index];
  treat_as_internal(next);
  check_start_was_seen(function.name);
  // A layer asks for ranks and sizes for its own ends. Only if it defines the function is the call the program's.
  const void* layer = is_profiling ? definition_ahead_of_us(name) : nullptr;
  if (is_profiling && function.is_query && layer == nullptr) return nullptr;

  if (*name == 'm') {
    intercept_fortran_bindings();
    return binding_entry({*index, next, is_profiling ? CalledAs::fortran_profiling : CalledAs::fortran, layer});
  }
  (is_profiling ? profiling_functions : next_functions).at(*index) = next;
  return is_profiling ? binding_entry({*index, function.profiling_wrapper, CalledAs::c_profiling, layer})
                      : function.wrapper;
}

}  // namespace
}  // namespace hpctrace::pmpi

extern "C" [[gnu::visibility("default")]] decltype(&hpctrace::pmpi::bind) hpctrace_open_mpi(void* library) {
  static std::once_flag once;
  std::call_once(once, hpctrace::pmpi::link_to, library);
  return &hpctrace::pmpi::bind;
}
