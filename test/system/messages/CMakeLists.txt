traced_program(point_to_point programs/point_to_point.c FLAGS -fopenmp)
traced_program(communicators programs/communicators.c)
traced_program(collectives programs/collectives.c)
traced_program(mpi4 programs/mpi4.c MPI4)
traced_program(edge_values programs/edge_values.c MPIS mpich)
traced_program(random_traffic programs/random_traffic.c)
traced_program(libother_tool.so programs/other_tool.c FLAGS -shared -fPIC)
# MPICH 5's launcher kills a job that finalizes so late, traced or not.
traced_program(outside_main programs/outside_main.c MPIS mpich openmpi)

hpctrace_tests(messages_test environments_test.cpp matching_test.cpp)
