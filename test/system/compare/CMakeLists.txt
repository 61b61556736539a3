traced_program(stepping programs/stepping.c MPIS mpich FLAGS -fopenmp)
traced_program(stepping_gcc programs/stepping.c GCC MPIS mpich FLAGS -fopenmp)
traced_program(versions_old programs/versions.c MPIS mpich)
traced_program(versions_new programs/versions.c MPIS mpich FLAGS -DNEW)

hpctrace_tests(compare_test compare_test.cpp steps_test.cpp ../pictures/browser.cpp)
