traced_program(inside programs/inside.c MPIS mpich FLAGS -O2 -fopenmp DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/programs/burn.h)
traced_program(inside_gcc programs/inside.c GCC MPIS mpich FLAGS -O2 -fopenmp DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/programs/burn.h)
traced_program(inside_cxx programs/inside.cpp GCC MPIS mpich FLAGS -O2 -fopenmp -DMPICH_SKIP_MPICXX -lstdc++
  DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/programs/burn.h)
traced_program(inside_fortran programs/inside.f90 MPIS mpich FLAGS -O2)

hpctrace_tests(inside_test inside_test.cpp)
