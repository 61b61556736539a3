cmake_minimum_required(VERSION 3.25)
project(hpctrace VERSION 0.1.0 DESCRIPTION "A tracer for MPI + OpenMP programs" LANGUAGES C CXX ASM)

option(HPCTRACE_TESTS "Build the tests" OFF)
option(HPCTRACE_WARNINGS_AS_ERRORS "Fail on a compiler warning in the product's code" OFF)
option(HPCTRACE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer (Clang only)" OFF)
set(HPCTRACE_MPI_COMPILERS "" CACHE STRING "The mpicc of each MPI to build a back end for (default: all found)")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(Dependencies)
include(MpiLibraries)

add_subdirectory(core)
add_subdirectory(tools)
add_subdirectory(ompt)
add_subdirectory(pmpi)
add_subdirectory(user)

include(Packaging)

if(HPCTRACE_TESTS)
  enable_testing()
  include(TracedPrograms)
  add_compile_options(${stable_sort_workaround})
  add_subdirectory(test)
  add_subdirectory(bench)
endif()

if(HPCTRACE_SANITIZE)
  include(Sanitizers)
endif()
