// We export every name of every MPI, ahead of MPI's own. This mends what is wrong with that:
// - A program that asks whether its MPI has a function would always be told yes.
// - Calls pass us by if they come from a PMPI layer ahead of us, from a plug-in that was opened with RTLD_DEEPBIND,
//   or through a look-up on the library's handle.
#include "core/loader/mpi_symbols.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "core/loader/loader.hpp"
#include "core/support/uninterrupted.hpp"

// For the recorder: why some MPI calls pass us by, or null.
extern "C" {
[[gnu::visibility("default")]] constinit const char* hpctrace_unseen_mpi = nullptr;
}

namespace hpctrace::loader {
namespace {

constexpr std::size_t profiling_stub_offset = 64;  // See mpi_stubs.S.

bool is_profiling_name(const char* name) { return *name == 'P' || *name == 'p'; }

Module own_module() { return *Module::at(&profiling_stub_offset); }  // NOLINT(*-unchecked-optional-access)

// Null for a name that is not one of MPI's functions.
void* stub_for(const char* name) {
  if (!is_profiling_name(name)) return own_module().find(name);
  auto* stub = static_cast<char*>(own_module().find(name + 1));
  return stub != nullptr ? stub + profiling_stub_offset : nullptr;
}

bool is_part_of_hpctrace(const Module& module) {
  return module == own_module() || starts_with(module.path(), part("").data());
}

// These use the profiling names for MPI's own ends.
bool is_part_of_mpi(const Module& module) {
  return std::ranges::any_of(
             std::array{"libmpi_", "libmpich", "libmpifort", "libmpicxx", "liboshmem", "libmca_", "mca_"},
             [&](const char* prefix) { return starts_with(module.file_name(), prefix); }) ||
         module.find("PMPI_Init") != nullptr || module.find("pmpi_init_") != nullptr;
}

bool is_ahead_of_us(const Module& module) {
  return Module::first([&, own = own_module()](const Module& other) { return other == module || other == own; }) ==
         module;
}

struct Definitions {
  int count = 0;
  std::optional<Module> first;
  // Whatever the scope, the name can mean only this. Null if there are none, or several.
  void* only = nullptr;
};

Definitions definitions_of(const char* name) {
  Definitions found;
  Module::first([&, own = own_module()](const Module& module) {
    void* address = module == own ? nullptr : module.find(name);
    if (address == nullptr) return false;
    found.only = found.count++ == 0 ? address : nullptr;
    if (!found.first) found.first = module;
    return false;
  });
  return found;
}

// The stub that leads to `address`, which is what `name` means to some caller. Null if none does.
void* stub_leading_to(const char* name, const void* address) {
  if (address == nullptr) return nullptr;
  if (address == definitions_of(name).only) return stub_for(name);
  // Another tool defines the name too, and this caller passes it by. The profiling name is the same function.
  std::array<char, 128> profiling_name{};
  static_cast<void>(
      std::snprintf(profiling_name.data(), profiling_name.size(), "%c%s", *name == 'M' ? 'P' : 'p', name));
  return address == definitions_of(profiling_name.data()).only ? stub_for(profiling_name.data()) : nullptr;
}

// The module that dlopen was asked for when it loaded this one, or the executable.
Module root_of(const Module& module) {
  const auto parent = Module::first([&](const Module& other) { return other == module || other.needs(module); });
  return !parent || *parent == module ? module : root_of(*parent);
}

void* find_through(const Module& module, const char* name) {
  void* handle = *module.path() != '\0' ? dlopen(module.path(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  void* found = dlsym(handle, name);
  dlclose(handle);
  return own_module().contains(found) ? nullptr : found;
}

// Whether the first definition of this name is a library's, ahead of us.
bool has_library_ahead(const char* name) {
  const std::optional<Module> definer = definitions_of(name).first;
  return definer && *definer->path() != '\0' && is_ahead_of_us(*definer);
}

void rebind_profiling_import(const Module& module, const Import& import) {
  const Definitions definitions = definitions_of(import.name);
  void* stub = stub_for(import.name);
  if (stub != nullptr && definitions.only != nullptr) return module.rebind(import, stub);
  // MPICH's mpi_f08 has profiling names of its own.
  const bool has_no_stub = starts_with(import.name, "pmpir_");
  if ((has_no_stub || (stub != nullptr && definitions.count > 1)) && is_ahead_of_us(module))
    note_unseen_mpi("the program has a PMPI layer of its own, and some of its MPI calls are not traced.");
}

using Dlsym = void*(void*, const char*);

#if defined(__x86_64__)
constexpr const char* first_glibc_version = "GLIBC_2.2.5";
#else
constexpr const char* first_glibc_version = "GLIBC_2.17";
#endif

// Sanitizers come here while they start, so this calls nothing that they intercept.
Dlsym* next_dlsym() {
  static constinit std::atomic<Dlsym*> next = nullptr;
  if (next == nullptr) {
    // Another tool's may lie between ours and libc's.
    auto* libc = reinterpret_cast<Dlsym*>(dlvsym(RTLD_NEXT, "dlsym", first_glibc_version));
    next = reinterpret_cast<Dlsym*>(libc(RTLD_NEXT, "dlsym"));
  }
  return next;
}

// What RTLD_NEXT gives a caller that is ahead of us.
void* find_after(const Module& caller, const char* name) {
  void* found = nullptr;
  Module::first([&, own = own_module(), is_past_caller = false](const Module& module) mutable {
    if (is_past_caller) found = module.find(name);
    is_past_caller = is_past_caller || module == caller;
    return found != nullptr || module == own;
  });
  return found != nullptr ? found : dlsym(RTLD_NEXT, name);
}

std::optional<void*> stub_if_any(const char* name, const void* address) {
  void* stub = stub_leading_to(name, address);
  return stub != nullptr ? std::optional(stub) : std::nullopt;
}

// Empty where dlsym's own answer is right.
std::optional<void*> look_up(void* handle, const char* name, const std::optional<Module>& caller) {
  if (stub_for(name) == nullptr || (caller && is_part_of_hpctrace(*caller))) return std::nullopt;
  if (caller && is_profiling_name(name) && is_part_of_mpi(*caller)) return std::nullopt;
  if (handle == RTLD_NEXT && !(caller && is_ahead_of_us(*caller))) return std::nullopt;

  void* found = handle == RTLD_NEXT ? find_after(*caller, name) : dlsym(handle, name);
  if (!own_module().contains(found)) return stub_if_any(name, found);
  const void* hidden = find_in_scope(name, handle == RTLD_DEFAULT ? caller : std::nullopt);
  if (hidden == nullptr) return dlsym(RTLD_NEXT, name);  // Null, and dlerror() says why.
  return stub_if_any(name, hidden);
}

}  // namespace

void* find_in_scope(const char* name, const std::optional<Module>& caller) {
  if (void* global = dlsym(RTLD_NEXT, name)) return global;
  return caller && definitions_of(name).count > 0 ? find_through(root_of(*caller), name) : nullptr;
}

void* find_next(const char* name, const void* caller) {
  void* next = find_in_scope(name, Module::at(caller));
  // After a tail call or a call through a pointer, the caller may be anyone.
  if (const auto definer = next == nullptr ? definitions_of(name).first : std::nullopt)
    next = find_through(*definer, name);
  // The handle stays open, which keeps the module loaded under the pointers that we store.
  if (const auto definer = Module::at(next)) dlopen(definer->path(), RTLD_LAZY | RTLD_NOLOAD);
  return next;
}

void rebind_mpi_imports(const Module& module, bool at_start_up) {
  // With libc ahead of us we are not preloaded, and must not see just some of the calls.
  if (is_part_of_hpctrace(module) || has_library_ahead("__libc_start_main")) return;
  // It may have been opened with RTLD_DEEPBIND, or MPI itself may come first in LD_PRELOAD.
  const bool may_pass_us_by = !at_start_up || has_library_ahead("PMPI_Init");
  const bool may_be_layer = !is_part_of_mpi(module);
  module.for_each_import([&, own = own_module()](const Import& import) {
    if (!concerns_mpi(import.name) || *import.slot == nullptr) return;
    if (is_profiling_name(import.name)) {
      if (may_be_layer) rebind_profiling_import(module, import);
    } else if (own.contains(*import.slot)) {
      if (import.is_weak && !import.is_call && find_in_scope(import.name, module) == nullptr)
        module.rebind(import, nullptr);
    } else if (may_pass_us_by && own.find(import.name) != nullptr) {
      const bool is_unbound = import.is_call && module.contains(*import.slot);
      if (void* stub = stub_leading_to(import.name, is_unbound ? definitions_of(import.name).only : *import.slot))
        module.rebind(import, stub);
    }
  });
}

void note_unseen_mpi(const char* reason) { __atomic_store_n(&hpctrace_unseen_mpi, reason, __ATOMIC_RELEASE); }

// Called by our dlsym, which returns `answer` unless there is a function to jump to. It must jump: dlsym's result
// depends on its return address.
struct Route {
  void* answer;
  Dlsym* function;
};

extern "C" Route hpctrace_route_dlsym(void* handle, const char* name, const void* caller) {
  Dlsym* next = next_dlsym();
  if (!is_mpi_name(name) || own_module().contains(caller)) return {nullptr, next};
  const Uncancelled guard;
  const std::optional<void*> answer = look_up(handle, name, Module::at(caller));
  return {answer.value_or(nullptr), answer ? nullptr : next};
}

}  // namespace hpctrace::loader
