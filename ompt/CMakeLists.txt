# The header lies among Clang's own, which no other compiler may see.
configure_file(${OMP_TOOLS_HEADER} include/omp-tools.h COPYONLY)

hpctrace_in_process_library(hpctrace-ompt lib/hpctrace locks.cpp regions.cpp target.cpp tasks.cpp tool.cpp)
target_include_directories(hpctrace-ompt SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(hpctrace-ompt PRIVATE hpctrace-recorder)
