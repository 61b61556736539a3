/* On 4 ranks. Each communicator carries one message from its rank 0 to its rank 1, of a size of its own:
 *   two copies of the world (one by Comm_idup)   0 to 1: 1 B and 2 B, received in the other order
 *   "reversed", a split in reverse order         3 to 2: 4 B
 *   "evens" and "odds"                           0 to 2 and 1 to 3: 8 B
 *   "bridge", between evens and odds             0 to 3: 16 B
 *   its merge, odds first                        1 to 3: 32 B
 *   the rows of a 2 x 2 grid                     0 to 1 and 2 to 3: 64 B
 *   ranks 2 and 0, by Comm_create_group          2 to 0: 128 B, after its handle has been used before */
#include <mpi.h>

static char data[256];

static void pass(MPI_Comm comm, int bytes) {
  int member = 0;
  MPI_Comm_rank(comm, &member);
  if (member == 0) MPI_Send(data, bytes, MPI_CHAR, 1, 0, comm);
  if (member == 1) MPI_Recv(data, 256, MPI_CHAR, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
}

static void copies(int rank) {
  MPI_Comm first;
  MPI_Comm second;
  MPI_Request request;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_idup(MPI_COMM_WORLD, &second, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_set_name(first, "first");
  MPI_Comm_set_name(second, "second");
  if (rank == 0) pass(first, 1);
  pass(second, 2);
  if (rank == 1) pass(first, 1);
}

static void halves(int rank) {
  MPI_Comm half;
  MPI_Comm bridge;
  MPI_Comm merged;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Comm_set_name(half, rank % 2 ? "odds" : "evens");
  pass(half, 8);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 5, &bridge);
  MPI_Comm_set_name(bridge, "bridge");
  if (rank == 0) MPI_Send(data, 16, MPI_CHAR, 1, 0, bridge);
  if (rank == 3) MPI_Recv(data, 256, MPI_CHAR, MPI_ANY_SOURCE, 0, bridge, MPI_STATUS_IGNORE);
  MPI_Bcast(data, 3, MPI_CHAR, rank == 0 ? MPI_ROOT : rank == 2 ? MPI_PROC_NULL : 0, bridge);
  MPI_Intercomm_merge(bridge, rank % 2 == 0, &merged);
  pass(merged, 32);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Comm reversed;
  MPI_Comm grid;
  MPI_Comm row;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  copies(rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  pass(reversed, 4);
  halves(rank);
  MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &grid);
  MPI_Cart_sub(grid, (int[]){0, 1}, &row);
  pass(row, 64);
  MPI_Comm_free(&row);
  if (rank % 2 == 0) {
    MPI_Group all;
    MPI_Group two;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){2, 0}, &two);
    MPI_Comm_create_group(MPI_COMM_WORLD, two, 9, &row);
    pass(row, 128);
  }
  return MPI_Finalize();
}
