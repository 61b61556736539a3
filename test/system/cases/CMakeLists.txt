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

traced_program(asan_gcc programs/sanitized.c MPIS mpich GCC FLAGS -fsanitize=address)
traced_program(asan_own_options programs/sanitized.c MPIS mpich GCC FLAGS -fsanitize=address -DOWN_OPTIONS)
traced_program(asan_clang programs/sanitized.c MPIS mpich FLAGS -fsanitize=address)
execute_process(COMMAND ${HPCTRACE_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_files OUTPUT_STRIP_TRAILING_WHITESPACE)
traced_program(asan_clang_shared programs/sanitized.c MPIS mpich
  FLAGS -fsanitize=address -shared-libasan -Wl,-rpath,${clang_files}/lib/linux)
traced_program(lsan_gcc programs/sanitized.c MPIS mpich GCC FLAGS -fsanitize=leak)
traced_program(tsan_clang programs/sanitized.c MPIS mpich FLAGS -fsanitize=thread)

traced_program(open_plugins programs/open_plugins.c PLAIN)
traced_program(optional_without_mpi programs/optional_functions.c PLAIN)
traced_program(optional_profiled programs/optional_functions.c PLAIN GCC FLAGS -pg -rdynamic)
traced_program(optional_without_mpi.so programs/optional_functions.c PLAIN FLAGS -shared -fPIC)
traced_program(optional_functions programs/optional_functions.c)
traced_program(optional_functions.so programs/optional_functions.c FLAGS -shared -fPIC -Wl,-z,now)
# It brings MPI, and a library that asks for MPI without being linked to it.
traced_program(optional_sibling.so programs/dlopen_local.c DEPENDS ${programs_folder}/plain/optional_without_mpi.so
  FLAGS -shared -fPIC ${programs_folder}/plain/optional_without_mpi.so)
add_dependencies(program_optional_sibling.so program_optional_without_mpi.so)

traced_program(linked_layer programs/linked_layer.c)
traced_program(linked_layer_bound programs/linked_layer.c GCC FLAGS -O2 -fno-plt -no-pie -Wl,-z,now)
traced_program(fortran_layer programs/fortran_layer.f90)
traced_program(calls_by_handle programs/calls_by_handle.c)
traced_program(static_mpi programs/static_mpi.c MPIS mpich FLAGS -fopenmp -static-mpi -s -Wl,--as-needed -lm)

hpctrace_tests(cases_test cases_test.cpp linking_test.cpp)
