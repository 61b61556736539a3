/* The yardstick for direct mode: MPI_Send, wrapped with hand-written tracepoints. */
#include <mpi.h>

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/programs/by_hand.h"

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  lttng_ust_tracepoint(by_hand, MPI_Send_enter, buf, count, datatype, dest, tag, comm, __builtin_return_address(0));
  const int result = PMPI_Send(buf, count, datatype, dest, tag, comm);
  lttng_ust_tracepoint(by_hand, MPI_Send_exit, result);
  return result;
}
