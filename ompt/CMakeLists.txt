# The header lies among Clang's own, which no other compiler may see.
configure_file(${OMP_TOOLS_HEADER} include/omp-tools.h COPYONLY)

hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-ompt lib/hpctrace ${sources})
hpctrace_uses(hpctrace-ompt core/stacks)
target_include_directories(hpctrace-ompt SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
