hpctrace_tests(gains_test gains_test.cpp ../analysis/synthetic_trace.cpp)
target_link_libraries(gains_test PRIVATE hpctrace_analysis_report)
