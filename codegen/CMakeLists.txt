add_subdirectory(header)
add_subdirectory(mpi)
add_subdirectory(wrap)
