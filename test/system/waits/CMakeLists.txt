traced_program(planted programs/planted.c MPIS mpich FLAGS -fopenmp)
traced_program(overlap programs/overlap.c)
traced_program(company programs/company.c MPIS mpich FLAGS -fopenmp -pthread)

hpctrace_tests(waits_test planted_test.cpp overlap_test.cpp company_test.cpp)
