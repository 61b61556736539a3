hpctrace_static_library(hpctrace_analysis
  hang/mpi_wait.cpp hang/wait_graph.cpp hang/whereabouts.cpp
  mpi/blind_spots.cpp mpi/call_form.cpp mpi/collective_matcher.cpp mpi/communicators.cpp mpi/courier.cpp
  mpi/message_matcher.cpp mpi/traffic.cpp mpi/volumes.cpp
  waits/activities.cpp waits/comparison.cpp waits/critical_path.cpp waits/delay_costs.cpp waits/diagnose.cpp
  waits/efficiency.cpp waits/mpi_stalls.cpp waits/openmp_stalls.cpp waits/paged_vector.cpp waits/search.cpp
  waits/stall_finder.cpp waits/tally.cpp waits/timeline.cpp waits/timeline_builder.cpp
  activity_text.cpp findings.cpp profile.cpp report.cpp selection.cpp traffic_summary.cpp work_share.cpp)
target_link_libraries(hpctrace_analysis PUBLIC hpctrace_traces hpctrace_mpi_meanings hpctrace_team)
# These run for every event, and gain from deeper inlining.
set_source_files_properties(mpi/message_matcher.cpp mpi/traffic.cpp profile.cpp waits/comparison.cpp
  waits/critical_path.cpp waits/delay_costs.cpp waits/stall_finder.cpp
  waits/openmp_stalls.cpp waits/timeline.cpp waits/timeline_builder.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
