traced_program(planted programs/planted.c MPIS mpich FLAGS -fopenmp)

hpctrace_tests(waits_test planted_test.cpp)
