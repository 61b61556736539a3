/* edge_values VALUE. One MPI_Send to MPI_PROC_NULL with the count 0, one with the count VALUE, and an MPI_Comm_split
 * with the key -VALUE - 1. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Comm split;
  MPI_Init(&argc, &argv);
  const int value = atoi(argv[1]);
  MPI_Send(argv, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Send(argv, value, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -value - 1, &split);
  return MPI_Finalize();
}
