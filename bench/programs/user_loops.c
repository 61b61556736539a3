/* user_loops KIND COUNT: prints the nanoseconds that one round of a loop takes. */
#include <hpctrace.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "user_library.h"

extern __typeof__(PMPI_Send)* unrecorded_send;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long count = atol(argv[2]);
  int value = 0;
  MPI_Init(&argc, &argv);
  const double start = MPI_Wtime();
  if (strcmp(argv[1], "MPI_Send") == 0) {
    for (long i = 0; i < count; ++i) MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  } else if (strcmp(argv[1], "sending_call") == 0) {
    for (long i = 0; i < count; ++i) sending_call(&value, 1, 2, 3, 4, 5);
  } else if (strcmp(argv[1], "empty_call") == 0) {
    for (long i = 0; i < count; ++i) empty_call(&value, 1, 2, 3, 4, 5);
  } else if (strcmp(argv[1], "sending_region") == 0) {
    for (long i = 0; i < count; ++i) {
      hpctrace_begin("sending_region");
      unrecorded_send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
      hpctrace_end("sending_region");
    }
  } else {
    for (long i = 0; i < count; ++i) {
      hpctrace_begin("empty_region");
      hpctrace_end("empty_region");
    }
  }
  printf("{\"ns\": %g}\n", (MPI_Wtime() - start) * 1e9 / (double)count);
  return MPI_Finalize();
}
