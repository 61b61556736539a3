add_subdirectory(core)
add_subdirectory(trace)
add_subdirectory(analysis)
