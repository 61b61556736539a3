hpctrace_folder(USES analysis/model)
# These run for every event, and gain from deeper inlining.
set_source_files_properties(profile.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
