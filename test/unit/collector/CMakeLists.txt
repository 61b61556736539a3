hpctrace_folder_sources(sources)
hpctrace_tests(collector_test ${sources})
target_link_libraries(collector_test PRIVATE hpctrace_collector_sinks)
