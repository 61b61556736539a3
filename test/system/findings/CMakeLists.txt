traced_program(problems programs/problems.c MPIS mpich FLAGS -fopenmp)

hpctrace_tests(findings_test findings_test.cpp)
