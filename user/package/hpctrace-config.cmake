# find_package(hpctrace) gives the timer stubs. Neither target links a library of hpctrace.
#   hpctrace::hpctrace   hpctrace.h, for C and C++
#   hpctrace::fortran    the module `hpctrace`, built by the project's own compiler; only if Fortran is enabled
get_filename_component(hpctrace_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)

if(NOT TARGET hpctrace::hpctrace)
  add_library(hpctrace::hpctrace INTERFACE IMPORTED)
  set_target_properties(hpctrace::hpctrace PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${hpctrace_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
endif()

if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET hpctrace::fortran)
  add_library(hpctrace_fortran STATIC EXCLUDE_FROM_ALL "${hpctrace_INCLUDE_DIR}/hpctrace.F90")
  set_target_properties(hpctrace_fortran PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/hpctrace_fortran")
  target_include_directories(hpctrace_fortran PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/hpctrace_fortran")
  target_link_libraries(hpctrace_fortran PUBLIC ${CMAKE_DL_LIBS})
  add_library(hpctrace::fortran ALIAS hpctrace_fortran)
endif()
