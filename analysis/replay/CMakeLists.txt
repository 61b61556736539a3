hpctrace_folder(USES analysis/waits)
# These run for every wait, and gain from deeper inlining.
set_source_files_properties(sample.cpp simulation.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
