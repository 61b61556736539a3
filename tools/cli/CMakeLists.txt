add_subdirectory(../relay ../relay)

add_executable(hpctrace
  ../launch/claim.cpp ../launch/foreground.cpp ../launch/libgomp.cpp ../launch/linking.cpp ../launch/open_mpi.cpp
  ../doctor/machine.cpp ../doctor/program.cpp
  doctor.cpp finish.cpp main.cpp relay.cpp report.cpp run.cpp summary.cpp where.cpp)
target_compile_definitions(hpctrace PRIVATE HPCTRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hpctrace PRIVATE hpctrace_finish hpctrace_relay hpctrace_views CLI11::CLI11 PkgConfig::libdw)
# CLI11 takes long to optimise, and parses one short line.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
hpctrace_place(hpctrace bin)
