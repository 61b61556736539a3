#include "user_library.h"

#include <mpi.h>

int empty_call(const void* buffer, int count, int type, int peer, int tag, int group) { return 0; }

int sending_call(const void* buffer, int count, int type, int peer, int tag, int group) {
  return PMPI_Send(buffer, count, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
}
