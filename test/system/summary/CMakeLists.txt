traced_program(totals programs/totals.c FLAGS -fopenmp -O2)

hpctrace_tests(summary_test endings_test.cpp reading_test.cpp site_test.cpp totals_test.cpp)
target_link_libraries(summary_test PRIVATE hpctrace_collector_summary)
