traced_program(main_loops programs/main_loops.c MPIS mpich FLAGS -fopenmp)
traced_program(main_loops_gcc programs/main_loops.c GCC MPIS mpich FLAGS -fopenmp)
traced_program(versions_old programs/versions.c MPIS mpich)
traced_program(versions_new programs/versions.c MPIS mpich FLAGS -DNEW)

hpctrace_tests(compare_test compare_test.cpp steps_test.cpp)
target_link_libraries(compare_test PRIVATE hpctrace_test_browser)
