// On the first call through each MPI stub: finds what the name would have meant without us, and which back end
// serves the MPI that is loaded.
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/loader/loader.hpp"
#include "core/loader/mpi_symbols.hpp"
#include "core/support/mpi_abi.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace::loader {
namespace {

BindMpi* open_back_end(const void* caller) {
  static std::atomic<BindMpi*> opened = nullptr;
  static std::atomic<bool> has_none = false;
  if (opened != nullptr || has_none) return opened;

  // Stand-in libraries for serial builds have MPI names but no profiling interface.
  Dl_info library{};
  void* profiling_entry = find_next("PMPI_Init", caller);
  if (profiling_entry == nullptr || dladdr(profiling_entry, &library) == 0) return nullptr;

  void* handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const Path back_end = find_for_mpi(part("mpi").data(), mpi_abi_of(handle, library.dli_fname), library.dli_fname);
  if (back_end[0] != '\0') {
    const auto open = reinterpret_cast<OpenMpi*>(load_entry(back_end, "hpctrace_open_mpi"));
    if (open != nullptr) opened = open(handle);
    has_none = opened == nullptr;
  } else if (!has_none.exchange(true)) {
    say("there is no back end for %s, so MPI is not traced. To add one, in hpctrace's source: cmake -B build "
        "-DHPCTRACE_MPI_COMPILERS=/path/to/its/mpicc && cmake --build build --target back_ends && "
        "cmake --install build --component back_ends --prefix PREFIX",
        library.dli_fname);
  }
  if (has_none) note_unseen_mpi("MPI is not traced: its library has no back end.");
  return opened;
}

// For a program without MPI that has found one of our names after all, as through a dlsym other than ours.
int answer_no(int* flag) {
  *flag = 0;
  return 0;
}

void answer_no_in_fortran(int* flag, int* error) {
  *flag = 0;
  if (error != nullptr) *error = 0;
}

int fail() { return 1; }

void* stand_in(const char* name) {
  const auto is = [name](const char* prefix) { return std::strncmp(name, prefix, std::strlen(prefix)) == 0; };
  if (is("MPI_Initialized") || is("MPI_Finalized")) return reinterpret_cast<void*>(answer_no);
  if (is("mpi_initialized_") || is("mpi_finalized_")) return reinterpret_cast<void*>(answer_no_in_fortran);
  static std::atomic<bool> said = false;
  if (!said.exchange(true)) say("the program called %s, but no MPI library is loaded. The call fails.", name);
  return reinterpret_cast<void*>(fail);
}

}  // namespace
}  // namespace hpctrace::loader

// Called by the stubs. Returns where to jump, and stores that in `slot` unless a later MPI could change it.
extern "C" void* hpctrace_bind(void** slot, const char* name, const void* caller) {
  using namespace hpctrace::loader;
  const hpctrace::Uncancelled guard;
  void* target = find_next(name, caller);
  if (target != nullptr) {
    BindMpi* bind = open_back_end(caller);
    if (void* wrapper = bind != nullptr ? bind(name, target) : nullptr) target = wrapper;
    __atomic_store_n(slot, target, __ATOMIC_RELEASE);
  }
  dlerror();
  return target != nullptr ? target : stand_in(name);
}
