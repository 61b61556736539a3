// What MPI's names mean in this process, with and without us.
#pragma once

#include "core/loader/module.hpp"

namespace hpctrace::loader {

// Whether it has the prefix of a C or Fortran function, or of its profiling name.
inline bool is_mpi_name(const char* name) {
  if (*name == 'P' || *name == 'p') ++name;
  return starts_with(name, "MPI") || starts_with(name, "mpi");
}

// Whether a module's import of this name may need rebinding.
inline bool concerns_mpi(const char* name) { return is_mpi_name(name) || equals(name, "dlsym"); }

// What `caller` would find without us: in the global scope, or in that of the dlopen that loaded it.
void* find_in_scope(const char* name, const std::optional<Module>& caller);
// The same, or else any module's definition.
void* find_next(const char* name, const void* caller);

// Nulls the weak references that only we satisfy, and points the imports that pass us by at our stubs.
void rebind_mpi_imports(const Module& module, bool at_start_up);

// The recorder passes it on, if this process is recorded.
void note_unseen_mpi(const char* reason);

}  // namespace hpctrace::loader
