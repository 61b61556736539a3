function(say_missing part cost package)
  message(STATUS "Missing: ${part}, so ${cost}. On Debian, install ${package}.")
endfunction()

find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lttng_ust REQUIRED IMPORTED_TARGET lttng-ust>=2.13)
pkg_check_modules(lttng_ctl REQUIRED IMPORTED_TARGET lttng-ctl>=2.13)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(babeltrace2 REQUIRED IMPORTED_TARGET babeltrace2)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED libxxhash)

# Debian keeps each LLVM in a folder of its own. Take the newest.
file(GLOB llvm_roots /usr/lib/llvm-*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/../lib REQUIRED)

list(TRANSFORM llvm_roots APPEND /lib/clang/*/include OUTPUT_VARIABLE patterns)
file(GLOB clang_includes ${patterns} ${LIBCLANG_INCLUDE_DIR}/../lib/clang/*/include)
list(SORT clang_includes COMPARE NATURAL ORDER DESCENDING)
find_file(OMP_TOOLS_HEADER omp-tools.h HINTS ${clang_includes} REQUIRED)

find_program(HPCTRACE_GFORTRAN gfortran)
if(NOT HPCTRACE_GFORTRAN)
  say_missing("a Fortran compiler"
    "the tests that build Fortran programs will fail (tracing such programs needs none)" gfortran)
endif()
