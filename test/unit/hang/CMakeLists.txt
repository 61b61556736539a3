hpctrace_folder_sources(sources)
hpctrace_tests(hang_test ${sources})
target_link_libraries(hang_test PRIVATE hpctrace_analysis_hang)
