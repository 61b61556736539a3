#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "cli/doctor/checks.hpp"
#include "cli/launch/libgomp.hpp"
#include "cli/launch/linking.hpp"
#include "core/support/mpi_abi.hpp"
#include "core/support/static_mpi.hpp"
#include "trace/symbols/binary.hpp"

namespace hpctrace::doctor {
namespace {

using enum Finding::Level;
using Libraries = std::vector<fs::path>;

// Vendors name theirs as they like.
std::optional<fs::path> find_mpi(const Libraries& libraries) {
  for (const fs::path& library : libraries) {
    void* handle =
        library.filename().native().find("mpi") != std::string::npos ? dlopen(library.c_str(), RTLD_LAZY) : nullptr;
    Dl_info file{};
    if (handle != nullptr && dladdr(dlsym(handle, "PMPI_Init"), &file) != 0) return file.dli_fname;
  }
  return std::nullopt;
}

Finding check_mpi(std::string_view program, const Libraries& libraries, const Installation& installation) {
  const std::optional<fs::path> mpi = find_mpi(libraries);
  if (!mpi && holds_static_mpi(program))
    return {fault, "its MPI", "it is linked statically, and cannot be traced. Link MPI's shared library."};
  if (!mpi) return {note, "its MPI", "none is linked. One that it opens later is traced."};
  const char* abi = mpi_abi_of(dlopen(mpi->c_str(), RTLD_LAZY | RTLD_NOLOAD), mpi->c_str());
  if (const fs::path back_end = find_for_mpi(installation.part("mpi").c_str(), abi, mpi->c_str()).data();
      !back_end.empty())
    return {fine, "its MPI", fmt::format("{}, through {}", mpi->string(), back_end.stem().string())};
  return {fault, "its MPI",
          fmt::format("there is no back end for {}. Build one with cmake -DHPCTRACE_MPI_COMPILERS=/path/to/its/mpicc, "
                      "and install the component back_ends.",
                      mpi->string())};
}

Finding check_runtime(const fs::path& program, const Libraries& libraries, const Environment& environment) {
  if (const auto reason = launch::why_openmp_is_unseen(program, libraries, environment))
    return {fault, "its OpenMP", "it cannot be traced, because " + *reason};
  for (const char* name : {"libomp", "libiomp", "libgomp"}) {
    if (const auto runtime = launch::find_library(libraries, name)) return {fine, "its OpenMP", runtime->string()};
  }
  return {fine, "its OpenMP", "none is linked"};
}

}  // namespace

Findings check_program(const std::string& name, const Installation& installation, const Environment& environment) {
  const std::set<fs::path> found = launch::programs_among({name});
  const auto program = found.begin();
  if (found.empty())
    return {{fault, "program", name + " is not an executable file. Check the path and its permissions."}};
  const Mapping file(try_open(*program, O_RDONLY), Mapping::Access::read);
  if (file.bytes().starts_with("#!")) {
    return {{note, "program", name + " is a script. Give the program that it runs."}};
  }
  if ((fs::status(*program).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none) {
    return {
        {fault, "program", name + " is set-user-ID or set-group-ID, so it ignores LD_PRELOAD. Trace a plain copy."}};
  }
  const Libraries libraries = launch::libraries_of(*program, environment);
  if (libraries.empty()) {
    return {{fault, "program",
             name + " is linked statically, or lacks a library ('ldd' shows which). Link it dynamically, and set "
                    "LD_LIBRARY_PATH."}};
  }
  const Finding lines =
      Binary(*program, std::nullopt).has_source_lines()
          ? Finding{fine, "source lines", "it has debug information"}
          : Finding{note, "source lines", "it has no debug information, so sites are addresses. Build it with -g."};
  return {check_mpi(file.bytes(), libraries, installation), check_runtime(*program, libraries, environment), lines};
}

}  // namespace hpctrace::doctor
