hpctrace_folder(USES trace/workers)
# These run for every event, and gain from deeper inlining.
set_source_files_properties(message_matcher.cpp traffic.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
