/* A shared library whose one function ends in a tail call. */
#include <mpi.h>

int exchange(double* value) { return MPI_Bcast(value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); }
