traced_program(habits programs/habits.c FLAGS -fopenmp)

hpctrace_tests(packed_test pack_test.cpp store_test.cpp window_test.cpp)
target_link_libraries(packed_test PRIVATE hpctrace_trace_open)
