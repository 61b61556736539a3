set(shared DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/programs/cpu_time.h FLAGS -O2 -pthread -I${PROJECT_SOURCE_DIR}/user/include)
traced_program(sampled programs/sampled.c PLAIN GCC ${shared})
traced_program(sampled_mpi programs/sampled.c MPIS mpich ${shared} -DUSE_MPI)

hpctrace_tests(sampling_test sampling_test.cpp)
