// libhpctrace.so, the one library that a user loads. It needs only libc, knows no MPI's types, and does nothing
// until the program calls MPI or starts OpenMP. So it is harmless in shells and launchers.
#pragma once

#include <array>
#include <climits>

#include "core/job/loader_hooks.hpp"

extern "C" [[gnu::visibility("default")]] hpctrace::LoaderHooks hpctrace_loader_hooks;

namespace hpctrace::loader {

using Path = std::array<char, PATH_MAX>;

// The path of `name` in lib/hpctrace.
Path part(const char* name);
// Null, after a message, if the library or the symbol is missing.
void* load_entry(const Path& library, const char* symbol);
bool is_own(const void* address);
// These inherit the preload, and are no part of the job.
bool is_launcher_or_shell();

// On stderr, from the job's first rank only.
[[gnu::format(printf, 1, 2)]] void say(const char* format, ...);

// Gives the wrapper for a C or Fortran name, which calls `next`. Null if there is none.
using BindMpi = void*(const char* name, void* next);
// What an MPI back end exports as `hpctrace_open_mpi`. It takes the handle of the program's MPI.
using OpenMpi = BindMpi*(void* library);

}  // namespace hpctrace::loader
