/* ring_ends [WAY]. Each rank sends the next 300 messages of 4 B. Without a way, all then end normally. Otherwise the
 * last rank ends in the way named, while the others wait for it for ever. If it is "stuck", it makes the file "ready".
 */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

static void segfault(void) {
  signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
}
static void immediate_exit(void) { _exit(3); }
static void killed(void) { raise(SIGKILL); }
static void mpi_abort(void) { MPI_Abort(MPI_COMM_WORLD, 3); }
static void stuck(void) { fclose(fopen("ready", "w")); }

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int values[300] = {0};
  MPI_Request sends[300];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  /* All at once: ranks that spin on too few cores take a time slice for each round trip. */
  for (int i = 0; i < 300; i++) MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &sends[i]);
  for (int i = 0; i < 300; i++)
    MPI_Recv(&values[i], 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 300; i++) MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (argc == 1) return MPI_Finalize();
  if (rank == size - 1) {
    RUN_IF_NAMED(segfault);
    RUN_IF_NAMED(immediate_exit);
    RUN_IF_NAMED(killed);
    RUN_IF_NAMED(mpi_abort);
    RUN_IF_NAMED(stuck);
  }
  for (;;) pause();
}
