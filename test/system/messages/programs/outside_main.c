/* Init before main, a Barrier in main, and a Barrier and Finalize after it. */
#include <mpi.h>

static __attribute__((constructor)) void begin(void) { MPI_Init(0, 0); }

static __attribute__((destructor)) void end(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

int main(void) { return MPI_Barrier(MPI_COMM_WORLD); }
