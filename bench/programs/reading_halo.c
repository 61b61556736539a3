/* reading_halo STEPS. A solver's traffic between two ranks, without its work: a halo exchange and a reduction. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int level = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const long steps = atol(argv[1]);
  double edge = 0;
  double halo = 0;
  for (long step = 0; step < steps; step++) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(&halo, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&edge, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Allreduce(MPI_IN_PLACE, &edge, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
