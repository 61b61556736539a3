set(stubs ${PROJECT_SOURCE_DIR}/user/include)
set(strict -I${stubs} -Wall -Wextra -Wpedantic -Werror)
traced_program(timers_c programs/timers.c PLAIN GCC DEPENDS ${stubs}/hpctrace.h FLAGS ${strict} -pthread)
traced_program(timers_disabled programs/timers.c PLAIN DEPENDS ${stubs}/hpctrace.h
  FLAGS ${strict} -pthread -DHPCTRACE_DISABLE)
traced_program(timers_cxx programs/timers.cc PLAIN DEPENDS ${stubs}/hpctrace.h
  FLAGS ${strict} -std=c++11 -Wold-style-cast -Wconversion -lstdc++)
# The module must be compiled before the program that uses it.
traced_program(hpctrace_module.o ${stubs}/hpctrace.F90 PLAIN FLAGS -c -std=f2008 -Wall -Werror)
traced_program(timers_fortran programs/timers.f90 PLAIN DEPENDS @/hpctrace_module.o FLAGS @/hpctrace_module.o)

traced_program(deep programs/deep.c PLAIN DEPENDS ${stubs}/hpctrace.h FLAGS ${strict})
traced_program(instrumented programs/instrumented.c MPIS mpich)
traced_program(libother_timers.so programs/other_timers.c PLAIN GCC FLAGS -shared -fPIC)

set(header ${CMAKE_CURRENT_SOURCE_DIR}/programs/shapes.h)
traced_program(libshapes.so programs/shapes.c PLAIN DEPENDS ${header} FLAGS -DLIBRARY -shared -fPIC -w)
traced_program(shapes programs/shapes.c PLAIN DEPENDS @/libshapes.so FLAGS -w -L@ -lshapes -Wl,-rpath,$ORIGIN)
traced_program(libshapes_program.so programs/shapes.c PLAIN DEPENDS @/libshapes.so
  FLAGS -w -shared -fPIC -L@ -lshapes -Wl,-rpath,$ORIGIN)
traced_program(open_locally programs/open_locally.c PLAIN)
traced_program(checkpoint ../../../examples/checkpoint.c MPIS mpich DEPENDS ${stubs}/hpctrace.h
  FLAGS -I${stubs} -fopenmp -lz)
traced_program(gpu_hip programs/gpu.c PLAIN FLAGS -lamdhip64)
traced_program(gpu_hsa programs/gpu.c PLAIN FLAGS -DHSA -lhsa-runtime64)

add_dependencies(program_timers_fortran program_hpctrace_module.o)
add_dependencies(program_shapes program_libshapes.so)
add_dependencies(program_libshapes_program.so program_libshapes.so)

hpctrace_tests(user_test timers_test.cpp wrap_test.cpp)
