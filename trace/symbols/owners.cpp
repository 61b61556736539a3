#include "trace/symbols/owners.hpp"

#include "core/events/gpu.hpp"

namespace hpctrace {
namespace {

bool has_part(std::string_view path, std::string_view part) { return path.find(part) != std::string_view::npos; }

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// "libm" of "/lib/libm.so.6" and of "libm-2.28.so".
bool is_library(std::string_view path, std::initializer_list<std::string_view> stems) {
  const std::string_view name = last_part(path);
  return std::ranges::find(stems, name.substr(0, name.find_first_of(".-"))) != stems.end();
}

bool is_python_package(std::string_view file) {
  return has_part(file, "/site-packages/") || has_part(file, "/dist-packages/");
}

}  // namespace

Owner owner_of_library(std::string_view path) {
  const std::string_view name = last_part(path);
  if (starts_with_any(name, {"libhpctrace", "liblttng-ust", "liburcu"})) return Owner::tracer;
  if (is_library(path, {"libomp", "libiomp5", "libgomp", "libomptarget", "libnvomp", "libcraymp"}))
    return Owner::openmp;
  if (is_library(path, {"libmpi",  "libmpich", "libmpichfort", "libmpichcxx", "libmpifort", "libmpicxx",
                        "libucp",  "libucs",   "libuct",       "libucm",      "libucc",     "libfabric",
                        "libpmix", "libpmi",   "libpmi2",      "libpals",     "libibverbs", "librdmacm",
                        "libmlx5", "libpsm2",  "libcxi",       "libxpmem",    "libhcoll"}) ||
      starts_with_any(name, {"libmpi_", "libmpifort_", "libopen-pal", "libopen-rte", "mca_", "libmca_", "libuct_"}) ||
      has_part(path, "/mpi4py/"))
    return Owner::mpi;
  if (is_library(path,
                 {"libc",        "libm",        "libmvec",     "libdl",     "librt",    "libpthread", "libutil",
                  "ld",          "libstdc++",   "libc++",      "libc++abi", "libgcc_s", "libatomic",  "libgfortran",
                  "libquadmath", "libifcore",   "libifcoremt", "libifport", "libimf",   "libsvml",    "libintlc",
                  "libirc",      "libflang_rt", "libnuma",     "python",    "python3"}) ||
      is_library(path, {"libcuda", "libcudart", "libcupti", "libnvToolsExt", "libroctx64", "librocprofiler"}) ||
      starts_with_any(name, {"linux-vdso", "libpython", "libnss_"}) || has_part(path, "/lib-dynload/"))
    return Owner::system;
  return Owner::program;
}

Owner owner_of_source(const SourceLine& line) {
  if (starts_with_any(line.function, {"std::", "__gnu_cxx::", "__libc_", "_gfortran_", "_FortranA"}) ||
      line.function == "_start" || line.function.ends_with("@plt"))
    return Owner::system;
  if (line.line == 0) return Owner::program;
  const std::string_view file = line.file;
  if (has_part(file, "/mpi4py/")) return Owner::mpi;
  const bool is_pythons = file.starts_with("<frozen ") || (has_part(file, "/lib/python3") && !is_python_package(file));
  return is_pythons || file.starts_with("/usr/include/") || has_part(file, "/include/c++/") ||
                 has_part(file, "/lib/gcc/") || has_part(file, "/lib/clang/")
             ? Owner::system
             : Owner::program;
}

bool is_known_layer(const SourceLine& line, std::string_view binary) {
  if (binary.empty()) return is_python_package(line.file);
  return starts_with_any(line.function, {"MPI_", "MPI::", "boost::mpi::", "Kokkos::", "RAJA::", "thrust::", "ARMCI_",
                                         "ARMCII_", "PARMCI_", "armci_", "gmr_", "comex_", "pnga_", "wnga_", "NGA_",
                                         "GA_", "Cblacs_", "blacs_"}) ||
         starts_with_any(line.function, {"nvtx", "cudart::", "__cuda", "libcudart_static_", "__device_stub_"}) ||
         gpu::meaning_of(line.function) != gpu::Call::other ||
         is_library(binary, {"libkokkoscore", "libtrilinos_kokkoscore"}) ||
         is_library(binary, {"libarmci", "libga", "libboost_mpi", "libblacs", "libscalapack", "libcaf_mpi"});
}

}  // namespace hpctrace
