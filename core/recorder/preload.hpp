// For the sources of events, which may be loaded without a preload.
#pragma once

#include <dlfcn.h>

namespace hpctrace::loader {

// Whether the program has an MPI whose calls libhpctrace.so cannot intercept.
inline bool mpi_goes_untraced() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  const bool untraced = dlsym(program, "PMPI_Init") != nullptr && dlsym(program, "hpctrace_preloaded") == nullptr;
  dlerror();
  return untraced;
}

}  // namespace hpctrace::loader
