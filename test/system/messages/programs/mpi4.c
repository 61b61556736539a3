/* On 2 ranks.
 * Rank 0 starts a partitioned send of 4 x 8 B twice. Both ranks swap 4 B with MPI_Isendrecv.
 * So 0 to 1: 3 messages, 68 B; 1 to 0: 1 message, 4 B.
 * A persistent broadcast of 12 B from rank 1 is started 3 times. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank = 0;
  int theirs = 0;
  double data[4] = {0};
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Psend_init(data, 4, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 2, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 2; i++) {
    MPI_Start(&request);
    if (rank == 0) MPI_Pready_range(0, 3, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);

  MPI_Isendrecv(&rank, 1, MPI_INT, 1 - rank, 1, &theirs, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Bcast_init(data, 3, MPI_INT, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 3; i++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
  return MPI_Finalize();
}
