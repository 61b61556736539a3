traced_program(launcher programs/launcher.c PLAIN)
traced_program(signals programs/signals.c PLAIN)
traced_program(libearly_thread.so programs/early_thread.c PLAIN FLAGS -shared -fPIC)
traced_program(ring_ends programs/ring_ends.c)
traced_program(regions_together programs/regions_together.c PLAIN FLAGS -fopenmp)

hpctrace_tests(launchers_test causes_test.cpp one_trace_test.cpp signals_test.cpp step_end_test.cpp)
