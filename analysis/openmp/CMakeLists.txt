hpctrace_folder(USES analysis/model)
# It runs for every event, and gains from deeper inlining.
target_compile_options(hpctrace_analysis_openmp PRIVATE $<$<CONFIG:Release>:-O3>)
