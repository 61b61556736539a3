// Tells which back end serves an MPI library. It needs only libc.
#pragma once

#include <dirent.h>
#include <dlfcn.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace hpctrace {

// `library` is the handle of the one that defines PMPI_Init. Each mpi.h refers to a symbol that only its own ABI has,
// and the standard's ABI has a fixed file name.
inline const char* mpi_abi_of(void* library, const char* path) {
  const char* abi = "other";
  if (dlsym(library, "MPIR_Dup_fn") != nullptr && dlsym(library, "MPIR_Err_create_code") != nullptr) abi = "mpich";
  if (dlsym(library, "ompi_mpi_comm_world") != nullptr) abi = "openmpi";
  dlerror();
  return std::strstr(path, "libmpi_abi.so") != nullptr ? "standard" : abi;
}

// Back ends and engines are named ABI-VERSION-FILE.so, after the MPI that each was built with. That file's own is best,
// and then the one for the latest standard. Empty if there is none.
inline std::array<char, PATH_MAX> find_for_mpi(const char* folder, const char* abi, const char* library) {
  std::array<char, PATH_MAX> real{};
  std::array<char, PATH_MAX> best{};
  if (realpath(library, real.data()) == nullptr) return best;
  std::array<char, NAME_MAX + 1> own_ending{};
  static_cast<void>(
      std::snprintf(own_ending.data(), own_ending.size(), "-%.200s.so", std::strrchr(real.data(), '/') + 1));
  DIR* const files = opendir(folder);
  const std::size_t abi_length = std::strlen(abi);
  std::array<char, NAME_MAX + 1> name{};
  while (const dirent* file = files != nullptr ? readdir(files) : nullptr) {
    if (std::strncmp(file->d_name, abi, abi_length) != 0 || file->d_name[abi_length] != '-') continue;
    const bool is_own = std::strstr(file->d_name, own_ending.data()) != nullptr;
    if (is_own || (std::strcmp(abi, "other") != 0 && std::strcmp(file->d_name, name.data()) > 0))
      std::strcpy(name.data(), file->d_name);  // NOLINT(*strcpy): both are as long as a name can be.
    if (is_own) break;
  }
  if (files != nullptr) closedir(files);
  if (name[0] != '\0') static_cast<void>(std::snprintf(best.data(), best.size(), "%.3800s/%s", folder, name.data()));
  return best;
}

}  // namespace hpctrace
