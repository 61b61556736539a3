hpctrace_folder_sources(sources)
hpctrace_tests(steps_and_changes_test ${sources} ../analysis/synthetic_trace.cpp)
target_link_libraries(steps_and_changes_test PRIVATE hpctrace_output_json hpctrace_output_compare)
