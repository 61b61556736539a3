traced_program(constructs programs/constructs.c PLAIN FLAGS -fopenmp)
traced_program(offload programs/offload.c PLAIN FLAGS -fopenmp -fopenmp-targets=${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu
  -Wl,-rpath,${LIBCLANG_INCLUDE_DIR}/../lib)
traced_program(other_ompt_tool.so programs/other_tool.c PLAIN FLAGS -shared -fPIC)

set(hybrid ../recording/programs/hybrid.c)
set(static_libgomp -fopenmp -s -l:libgomp.a -Wl,--as-needed)
traced_program(constructs_gcc programs/constructs.c PLAIN GCC FLAGS -O2 -fopenmp)
traced_program(constructs_static programs/constructs.c PLAIN GCC FLAGS ${static_libgomp})
traced_program(gcc_results programs/gcc_results.c PLAIN GCC FLAGS -O2 -fopenmp)
traced_program(objects programs/objects.cc PLAIN GCC FLAGS -fopenmp -lstdc++)
traced_program(fortran_openmp programs/fortran.f90 PLAIN FLAGS -fopenmp)
traced_program(needs_libgomp programs/needs_libgomp.c PLAIN GCC FLAGS -fopenmp)
traced_program(hybrid_gcc ${hybrid} MPIS mpich GCC FLAGS -fopenmp)
traced_program(hybrid_static ${hybrid} MPIS mpich GCC FLAGS ${static_libgomp})
traced_program(heat_gcc ${PROJECT_SOURCE_DIR}/examples/heat.c MPIS mpich GCC
  FLAGS -O2 -fopenmp -lm -Wno-stringop-overflow)  # GCC misreads MPICH's MPI_STATUSES_IGNORE.

# A copy of libgomp under another name, as Python's wheels have.
set(copy ${programs_folder}/plain/libcopy.so.1)
add_custom_command(OUTPUT ${copy} VERBATIM
  COMMAND sh -c "LC_ALL=C sed 's/libgomp[.]so[.]1/libcopy.so.1/g' `gcc -print-file-name=libgomp.so.1` >'${copy}'")
set(plugin -O2 -fopenmp -shared -fPIC -Wl,-z,lazy)
traced_program(host programs/host.c PLAIN GCC)
traced_program(kernel.so programs/kernel.c PLAIN GCC FLAGS ${plugin})
traced_program(clang_kernel.so programs/kernel.c PLAIN FLAGS ${plugin})
traced_program(private_kernel.so programs/kernel.c PLAIN GCC DEPENDS ${copy}
  FLAGS ${plugin} ${copy} -Wl,--as-needed,-rpath,@)

hpctrace_tests(openmp_test openmp_test.cpp libgomp_test.cpp)
