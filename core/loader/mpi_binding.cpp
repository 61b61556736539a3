// On the first call through each MPI stub: finds what the name would have meant without us, and which back end
// serves the MPI that is loaded.
#include <dlfcn.h>
#include <glob.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/loader/loader.hpp"
#include "core/loader/mpi_symbols.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace::loader {
namespace {

// Back ends are named after the library file they were built for. Any with the same soname will do.
bool find_back_end(const char* library, Path& back_end) {
  Path real{};
  if (realpath(library, real.data()) == nullptr) return false;
  char* file = std::strrchr(real.data(), '/') + 1;
  const auto matches = [&](const char* suffix) {
    std::array<char, 2 * NAME_MAX> name{};
    static_cast<void>(std::snprintf(name.data(), name.size(), "mpi/%.*s%s", NAME_MAX, file, suffix));
    glob_t found{};
    const bool any = glob(part(name.data()).data(), 0, nullptr, &found) == 0;
    if (any) static_cast<void>(std::snprintf(back_end.data(), back_end.size(), "%s", found.gl_pathv[0]));
    globfree(&found);
    return any;
  };
  if (matches(".so")) return true;
  char* version = std::strstr(file, ".so.");
  if (char* minor = version != nullptr ? std::strchr(version + 4, '.') : nullptr) *minor = '\0';
  return matches(".*so");
}

BindMpi* open_back_end(const void* caller) {
  static std::atomic<BindMpi*> opened = nullptr;
  static std::atomic<bool> has_none = false;
  if (opened != nullptr || has_none) return opened;

  // Stand-in libraries for serial builds have MPI names but no profiling interface.
  Dl_info library{};
  void* profiling_entry = find_next("PMPI_Init", caller);
  if (profiling_entry == nullptr || dladdr(profiling_entry, &library) == 0) return nullptr;

  Path back_end{};
  if (find_back_end(library.dli_fname, back_end)) {
    opened = reinterpret_cast<BindMpi*>(load_entry(back_end, "hpctrace_bind_mpi"));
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
