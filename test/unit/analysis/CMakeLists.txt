hpctrace_folder_sources(sources)
hpctrace_tests(analysis_test ${sources})
target_link_libraries(analysis_test PRIVATE hpctrace_output_json)
