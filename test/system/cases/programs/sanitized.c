/* A correct program, for building with a sanitizer. 2 ranks; rank 0 prints "ok".
 * Calls per rank: Init 1, Comm_rank 1, Sendrecv 1, Finalize 1. One message of 4 B each way.
 * With an argument it writes past a block instead, before MPI starts.
 * With -DOWN_OPTIONS it has AddressSanitizer exit with 42 for that. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OWN_OPTIONS
const char* __asan_default_options(void) { return "exitcode=42"; }
#endif

int main(int argc, char** argv) {
  int me, other;
  if (argc > 1) {
    volatile char* block = malloc(8);
    block[6 + argc] = 1;
    return 0;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Sendrecv(&me, 1, MPI_INT, 1 - me, 0, &other, 1, MPI_INT, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  if (me == 0) puts("ok");
  return other != 1 - me;
}
