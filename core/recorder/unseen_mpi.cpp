#include "core/recorder/unseen_mpi.hpp"

#include <dlfcn.h>
#include <link.h>

#include <bit>
#include <span>
#include <utility>

#include "core/recorder/recorder.hpp"
#include "core/support/static_mpi.hpp"

namespace hpctrace {
namespace {

bool has_static_mpi() {
  bool found = false;
  const auto search_executable = [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
    const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
    // Most linkers keep texts apart from code, which then need not be read from disk.
    const auto is_read_only = [](const auto& segment) { return segment.p_type == PT_LOAD && segment.p_flags == PF_R; };
    const ElfW(Word) flags = std::ranges::any_of(segments, is_read_only) ? PF_R : PF_R | PF_X;
    for (const auto& segment : segments) {
      if (segment.p_type != PT_LOAD || segment.p_flags != flags) continue;
      if (holds_static_mpi({std::bit_cast<const char*>(info->dlpi_addr + segment.p_vaddr), segment.p_filesz}))
        *static_cast<bool*>(result) = true;
    }
    return 1;
  };
  dl_iterate_phdr(search_executable, &found);
  return found;
}

// A program that has MPI as a shared library is spared the search.
bool has_shared_mpi() {
  Dl_info library{};
  return dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &library) != 0 && std::strstr(library.dli_fname, ".so") != nullptr;
}

}  // namespace

void warn_of_unseen_mpi() noexcept {
  static constinit bool has_searched = false;
  static constinit const char* told = nullptr;
  const auto* noted = static_cast<const char* const*>(dlsym(RTLD_DEFAULT, "hpctrace_unseen_mpi"));
  const char* reason = noted != nullptr ? __atomic_load_n(noted, __ATOMIC_ACQUIRE) : nullptr;
  if (!std::exchange(has_searched, true) && !has_shared_mpi() && has_static_mpi())
    reason = "MPI is not traced, because it is linked into the program statically. Link MPI's shared library.";
  dlerror();
  if (reason != nullptr && std::exchange(told, reason) != reason) warn_unseen(Runtime::mpi, reason);
}

}  // namespace hpctrace
