/* ring_exchange ROUNDS [stuck]. In each round, each rank swaps 4 B with both neighbours in a ring, then rests 10 ms.
 * With "stuck", each then makes the file "ready" and waits for the next rank for ever. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  for (int round = atoi(argv[1]); round > 0; round--) {
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 0, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(10000);
  }
  if (argc > 2) {
    fclose(fopen("ready", "w"));
    MPI_Recv(&value, 1, MPI_INT, next, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
