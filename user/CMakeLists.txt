hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-user lib/hpctrace ${sources})
hpctrace_uses(hpctrace-user core/stacks core/loader)

# Each is a library of its own, since a runtime may put its tool's names in the global scope.
foreach(tool kokkos nvtx roctx)
  hpctrace_in_process_library(hpctrace-${tool} lib/hpctrace tools/${tool}.cpp)
  target_link_libraries(hpctrace-${tool} PRIVATE hpctrace-user)
endforeach()

target_sources(hpctrace_loader PRIVATE loader/attach.cpp loader/entry.cpp loader/perfstubs.cpp loader/plugins.cpp
  loader/tau.cpp)

# The stubs, and how other projects find them.
include(CMakePackageConfigHelpers)
set(package lib/cmake/hpctrace)
configure_file(include/hpctrace.h ${PROJECT_BINARY_DIR}/include/hpctrace.h COPYONLY)
configure_file(include/hpctrace.F90 ${PROJECT_BINARY_DIR}/include/hpctrace.F90 COPYONLY)
configure_file(package/hpctrace-config.cmake ${PROJECT_BINARY_DIR}/${package}/hpctrace-config.cmake COPYONLY)
configure_file(package/hpctrace.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/hpctrace.pc @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/hpctrace-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES include/hpctrace.h include/hpctrace.F90 DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
