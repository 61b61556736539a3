hpctrace_folder(USES analysis/functions analysis/mpi analysis/openmp)
# These run for every event, and gain from deeper inlining.
set_source_files_properties(call_waits.cpp comparison.cpp critical_path.cpp delay_costs.cpp openmp_segments.cpp timeline.cpp
  timelines.cpp wait_sweep.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
