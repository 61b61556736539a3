#include "gomp/binding.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <list>
#include <ranges>

#include "core/recorder/loaded_module.hpp"
#include "core/recorder/openmp.hpp"
#include "gomp/entry_points.hpp"

namespace hpctrace::gomp {
namespace {

using Modules = std::span<const LoadedModule>;
using Scope = std::vector<const LoadedModule*>;

const EntryPoint* entry_point_named(std::string_view name) {
  for (const auto table : {region_entry_points(), worksharing_entry_points(), task_entry_points(), lock_entry_points(),
                           target_entry_points()}) {
    for (const EntryPoint& entry : table) {
      for (const auto word : std::views::split(entry.names, ' ')) {
        if (std::ranges::equal(word, name)) return &entry;
      }
    }
  }
  return nullptr;
}

// Never destroyed: regions may come after all destructors.
std::list<Runtime>& runtimes() {
  static auto& all = *new std::list<Runtime>;
  return all;
}

const Runtime& runtime_in(const LoadedModule& libgomp) {
  for (const Runtime& known : runtimes()) {
    if (known.is_loaded && known.address == libgomp.range().begin) return known;
  }
  Runtime& runtime = runtimes().emplace_back();
  runtime.path = libgomp.name();
  runtime.address = libgomp.range().begin;
  const auto find = [&]<class Function>(Function*& function, std::string_view name) {
    if (const auto code = libgomp.definition(name)) function = reinterpret_cast<Function*>(code->begin);
  };
  find(runtime.thread_num, "omp_get_thread_num");
  find(runtime.num_threads, "omp_get_num_threads");
  find(runtime.max_threads, "omp_get_max_threads");
  find(runtime.schedule, "omp_get_schedule");
  find(runtime.team_num, "omp_get_team_num");
  find(runtime.num_teams, "omp_get_num_teams");
  find(runtime.place_num, "omp_get_place_num");
  return runtime;
}

void forget_unloaded_runtimes(Modules modules) {
  for (Runtime& runtime : runtimes()) {
    const LoadedModule* module = module_at(runtime.address, modules);
    if (module == nullptr || module->range().begin != runtime.address || module->name() != runtime.path)
      runtime.is_loaded = false;
  }
}

// What dlopen brought in along with `module`, in the order in which names are looked up there.
Scope local_scope(const LoadedModule& module, Modules modules) {
  for (const LoadedModule& opened : modules) {
    Scope scope{&opened};
    for (std::size_t next = 0; next < scope.size(); ++next) {
      for (const std::string_view name : scope[next]->needed()) {
        const auto library = std::ranges::find_if(modules, [name](const auto& each) { return each.answers_to(name); });
        if (library != modules.end() && std::ranges::count(scope, &*library) == 0) scope.push_back(&*library);
      }
    }
    if (std::ranges::count(scope, &module) != 0) return scope;
  }
  return {};
}

// Finds the module to which each of one module's imports is bound, or would be at its first call.
class Resolver {
 public:
  Resolver(const LoadedModule& user, Modules modules) : user_(user), modules_(modules) {}

  // Null if there is none, or no telling which.
  const LoadedModule* definer_of(const Import& import) {
    if (!user_.range().contains(import.target())) return module_at(import.target(), modules_);
    const auto defines = [&](const LoadedModule& module) {
      return module.definition(import.name, user_.version_of(import)).has_value();
    };
    if (std::ranges::count_if(modules_, defines) == 1) return &*std::ranges::find_if(modules_, defines);

    const auto* global = module_at(std::bit_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, import.name.data())), modules_);
    dlerror();
    if (global != nullptr && !omp::is_libgomp(*global)) return global;
    if (scope_.empty()) scope_ = local_scope(user_, modules_);
    const auto local = std::ranges::find_if(scope_, [&](const LoadedModule* module) { return defines(*module); });
    if (local == scope_.end() || *local == global || scope_.front() == modules_.data()) return global;
    return global == nullptr ? *local : runtime_by_trial();
  }

 private:
  // Nothing says whether RTLD_DEEPBIND has put the local scope first. A call that has no effect shows it.
  [[nodiscard]] const LoadedModule* runtime_by_trial() const {
    const std::vector<Import> queries =
        user_.imports({"omp_get_thread_num", "omp_get_num_threads", "omp_in_parallel", "omp_get_wtime"});
    if (queries.empty()) return nullptr;
    reinterpret_cast<void (*)()>(queries.front().target())();
    return module_at(queries.front().target(), modules_);
  }

  const LoadedModule& user_;
  Modules modules_;
  Scope scope_;
};

// All of its imports or none, since a construct's calls belong together.
void bind_imports(const LoadedModule& user, Modules modules) {
  Resolver resolver(user, modules);
  std::vector<std::pair<Import, void*>> thunks;
  for (const Import& import : user.imports({"GOMP_", "omp_"})) {
    const EntryPoint* entry = entry_point_named(import.name);
    const LoadedModule* definer = entry != nullptr ? resolver.definer_of(import) : nullptr;
    if (definer == nullptr || !omp::is_libgomp(*definer)) continue;
    const auto function = definer->definition(import.name, user.version_of(import));
    if (!function) continue;
    thunks.emplace_back(import, entry->bind({&runtime_in(*definer), function->begin}));
    if (thunks.back().second == nullptr) return;
  }
  for (const auto& [import, thunk] : thunks) user.redirect(import, thunk);
}

unsigned long long count_unloads() {
  unsigned long long unloads = 0;
  const auto read = [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
    *static_cast<unsigned long long*>(result) = info->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(read, &unloads);
  return unloads;
}

// New modules are at the end of the list, which says nothing once one has left it. To bind one twice does no harm.
void bind_new_modules() {
  static constinit std::size_t bound = 0;
  static constinit unsigned long long unloads = 0;
  const std::vector<LoadedModule> modules = loaded_modules();
  if (const auto now = count_unloads(); now != std::exchange(unloads, now)) {
    forget_unloaded_runtimes(modules);
    bound = 0;
  }
  for (; bound < modules.size(); ++bound) {
    if (!omp::is_libgomp(modules[bound])) bind_imports(modules[bound], modules);
  }
}

}  // namespace
}  // namespace hpctrace::gomp

extern "C" [[gnu::visibility("default")]] void hpctrace_bind_gomp() noexcept { hpctrace::gomp::bind_new_modules(); }
