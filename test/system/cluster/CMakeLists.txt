traced_program(ring_exchange programs/ring_exchange.c)
traced_program(busy_ring programs/busy_ring.c)
traced_program(libfalse_clock.so programs/false_clock.c PLAIN FLAGS -shared -fPIC)

hpctrace_tests(cluster_test cluster_test.cpp relay_test.cpp)
