/* Another PMPI tool. It prints a line for each MPI_Barrier. */
#include <mpi.h>
#include <unistd.h>

int MPI_Barrier(MPI_Comm comm) {
  if (write(STDOUT_FILENO, "barrier\n", 8) != 8) return MPI_ERR_OTHER;
  return PMPI_Barrier(comm);
}
