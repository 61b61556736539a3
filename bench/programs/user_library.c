#define _GNU_SOURCE
#include "user_library.h"

#include <dlfcn.h>
#include <mpi.h>

/* MPI's own function. A plain call of PMPI_Send would be recorded. */
__typeof__(PMPI_Send)* unrecorded_send;

__attribute__((constructor)) static void find_send(void) { unrecorded_send = dlsym(RTLD_NEXT, "PMPI_Send"); }

int empty_call(const void* buffer, int count, int type, int peer, int tag, int group) { return 0; }

int sending_call(const void* buffer, int count, int type, int peer, int tag, int group) {
  return unrecorded_send(buffer, count, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
}
