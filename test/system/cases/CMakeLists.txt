# Each program states its right values at its top.
traced_program(dlopen_local.so programs/dlopen_local.c FLAGS -DPLUGIN -shared -fPIC)
traced_program(dlopen_local programs/dlopen_local.c PLAIN FLAGS -ldl)
traced_program(fork_system programs/fork_system.c)
traced_program(fortran_bindings programs/fortran_bindings.f90 FLAGS -w)
traced_program(ignored_args programs/ignored_args.c)
traced_program(large_count programs/large_count.c MPI4)
traced_program(nested_calls programs/nested_calls.c)
traced_program(no_world programs/no_world.c MPI4)
traced_program(omp_before_init programs/omp_before_init.c FLAGS -fopenmp)
traced_program(poll_then_abort programs/poll_then_abort.c)
traced_program(untied_tasks programs/untied_tasks.c PLAIN FLAGS -fopenmp)

hpctrace_tests(cases_test cases_test.cpp)
