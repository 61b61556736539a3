traced_program(load programs/load.c MPIS mpich FLAGS -pthread)
traced_program(endings programs/endings.c)
traced_program(hangs programs/hangs.c FLAGS -fopenmp)
traced_program(long_runs programs/long_runs.c MPIS mpich)

hpctrace_tests(faults_test campaign_test.cpp damage_test.cpp endings_test.cpp long_runs_test.cpp where_test.cpp)
