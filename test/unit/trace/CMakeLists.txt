hpctrace_folder_sources(sources)
hpctrace_tests(trace_test ${sources})
target_link_libraries(trace_test PRIVATE hpctrace_trace_open)
