traced_program(planted programs/planted.c MPIS mpich FLAGS -fopenmp)
# A tail call from a function that was called through a pointer has no line of its own.
traced_program(overlap programs/overlap.c FLAGS -fno-optimize-sibling-calls)
traced_program(company programs/company.c MPIS mpich FLAGS -fopenmp -pthread)

hpctrace_tests(waits_test planted_test.cpp overlap_test.cpp company_test.cpp)
