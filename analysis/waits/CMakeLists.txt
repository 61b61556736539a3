hpctrace_folder(USES analysis/mpi)
# These run for every event, and gain from deeper inlining.
set_source_files_properties(comparison.cpp critical_path.cpp delay_costs.cpp openmp_stalls.cpp stall_finder.cpp
  timeline.cpp timeline_builder.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
