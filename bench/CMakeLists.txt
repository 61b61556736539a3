traced_program(loops programs/loops.c MPIS mpich FLAGS -O2 -fopenmp)
traced_program(heat ../examples/heat.c MPIS mpich FLAGS -O2 -fopenmp -lm)
traced_program(first_event programs/first_event.c MPIS mpich FLAGS -O2 -pthread)
traced_program(libby_hand.so programs/by_hand.c MPIS mpich DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/programs/by_hand.h
  FLAGS -O2 -shared -fPIC -llttng-ust)
traced_program(loops_gcc programs/loops.c MPIS mpich GCC FLAGS -O2 -fopenmp)
traced_program(sample_cost programs/sample_cost.c MPIS mpich FLAGS -O2)
