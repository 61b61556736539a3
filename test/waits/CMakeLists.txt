traced_program(planted programs/planted.c MPIS mpich FLAGS -fopenmp)

hpctrace_tests(waits_test planted_test.cpp synthetic_test.cpp synthetic_trace.cpp)
target_link_libraries(waits_test PRIVATE hpctrace_views)
