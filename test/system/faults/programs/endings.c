/* On 2 ranks. Rank 0 sends rank 1 100 messages of 4 B. Then rank 1 waits in a receive for ever, and rank 0 ends in
 * the way named; without a name, it makes the file "ready" and sleeps. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

static void segfault(void) { raise(SIGSEGV); }
static void immediate_exit(void) { _exit(3); }
static void killed(void) { raise(SIGKILL); }
static void mpi_abort(void) { MPI_Abort(MPI_COMM_WORLD, 3); }

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < 100; i++) {
    if (rank == 0)
      MPI_Send(&i, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
      MPI_Recv(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 1) MPI_Recv(&rank, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  usleep(500000);
  RUN_IF_NAMED(segfault);
  RUN_IF_NAMED(immediate_exit);
  RUN_IF_NAMED(killed);
  RUN_IF_NAMED(mpi_abort);
  fclose(fopen("ready", "w"));
  sleep(600);
  return 1;
}
