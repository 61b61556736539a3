# One back end for each MPI, which serves every library of its ABI.
file(GLOB templates templates/*.in)
hpctrace_folder_sources(sources)
add_custom_target(back_ends)

foreach(name IN LISTS mpi_names)
  set(wrappers ${CMAKE_CURRENT_BINARY_DIR}/${name}_wrappers.cpp)
  # Open MPI declares its MPIX_ functions in a header of their own.
  list(TRANSFORM mpi_${name}_flags REPLACE "^-isystem" "" OUTPUT_VARIABLE folders)
  unset(extensions)
  find_file(extensions mpi-ext.h PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  add_custom_command(OUTPUT ${wrappers}
    COMMAND hpctrace-generate ${CMAKE_CURRENT_SOURCE_DIR}/templates ${wrappers} ${mpi_${name}_flags}
      "$<$<BOOL:${extensions}>:-include;mpi.h;-include;${extensions}>" COMMAND_EXPAND_LISTS
    DEPENDS hpctrace-generate ${templates} ${mpi_${name}_library}
    COMMENT "Generating wrappers for ${mpi_${name}_compiler}")
  # They hold nothing to clean up, and an exception from a program's error handler still passes through them.
  set_source_files_properties(${wrappers} PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-Wno-deprecated-declarations")

  set(target back_end_${name})
  hpctrace_in_process_library(${target} lib/hpctrace/mpi COMPONENT back_ends ${wrappers} ${sources})
  target_compile_options(${target} PRIVATE ${mpi_${name}_flags})
  if(mpi_${name}_abi STREQUAL other)
    target_link_libraries(${target} PRIVATE ${mpi_${name}_library})
  endif()
  hpctrace_uses(${target} core/stacks)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${mpi_${name}_stem} NO_SONAME ON)
  add_dependencies(back_ends ${target} engine_${name})
endforeach()
