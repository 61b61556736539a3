set(stubs ${PROJECT_SOURCE_DIR}/user/include)
traced_program(habits programs/habits.c DEPENDS ${stubs}/hpctrace.h FLAGS -fopenmp -I${stubs})

hpctrace_tests(packed_test pack_test.cpp store_test.cpp window_test.cpp)
target_link_libraries(packed_test PRIVATE hpctrace_trace_open)
