/* On 3 ranks. Beside each call: the bytes that all ranks together contribute, and end with. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank = 0;
  int out[16] = {0};
  int in[16] = {0};
  int other[16] = {0};
  MPI_Request requests[2];
  MPI_Comm line;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Bcast(in, 2, MPI_INT, 1, MPI_COMM_WORLD);                                     /* 8, 16 */
  MPI_Reduce(out, in, 3, MPI_INT, MPI_SUM, 2, MPI_COMM_WORLD);                      /* 36, 12 */
  MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, MPI_COMM_WORLD);                  /* 24, 24 */
  MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);                    /* 36, 36 */
  MPI_Iallreduce(out, in, 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[0]);       /* 48, 48 */
  MPI_Igather(out, 1, MPI_INT, other, 1, MPI_INT, 0, MPI_COMM_WORLD, &requests[1]); /* 12, 12 */
  MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
  MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
  MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, line); /* 32, 32: the ends have one neighbour */

  /* In the window's reversed ranks. World rank 0 puts 8 B and adds 4 B on rank 2; rank 1 gets 12 B from rank 0. */
  MPI_Comm reversed;
  int* memory = 0;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, reversed, &memory, &window);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(out, 2, MPI_INT, 0, 0, 2, MPI_INT, window);
  if (rank == 0) MPI_Accumulate(out, 1, MPI_INT, 0, 4, 1, MPI_INT, MPI_SUM, window);
  if (rank == 1) MPI_Get(in, 3, MPI_INT, 2, 0, 3, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
