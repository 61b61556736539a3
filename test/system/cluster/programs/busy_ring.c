/* busy_ring [slow]. In each of 100 rounds, each rank calls MPI_Comm_rank 2,000 times and swaps 4 B with both neighbours
 * in a ring. After 50 rounds, rank 0 waits for its standard input to end. With "slow", each later round rests 10 ms. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int round = 0; round < 100; round++) {
    for (int call = 0; call < 2000; call++) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (round == 50 && rank == 0 && getchar() != EOF) {
    }
    if (round >= 50 && argc > 1) usleep(10000);
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 0, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
