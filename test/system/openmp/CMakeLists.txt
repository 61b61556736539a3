traced_program(constructs programs/constructs.c PLAIN FLAGS -fopenmp)
traced_program(offload programs/offload.c PLAIN FLAGS -fopenmp -fopenmp-targets=${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu
  -Wl,-rpath,${LIBCLANG_INCLUDE_DIR}/../lib)
traced_program(hybrid_gcc ../recording/programs/hybrid.c MPIS mpich GCC FLAGS -fopenmp)
traced_program(needs_libgomp programs/needs_libgomp.c PLAIN GCC FLAGS -fopenmp)

hpctrace_tests(openmp_test openmp_test.cpp)
