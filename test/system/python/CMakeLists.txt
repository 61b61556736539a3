set(stubs ${PROJECT_SOURCE_DIR}/user/include)
traced_program(tabled programs/tabled.c MPIS mpich DEPENDS ${stubs}/hpctrace.h FLAGS -I${stubs})

hpctrace_tests(python_test python_test.cpp)
