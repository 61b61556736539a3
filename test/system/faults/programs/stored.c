/* Above each scenario stands what it does. */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

static void meet(void) { MPI_Barrier(MPI_COMM_WORLD); }

/* These two leave after MPI_Finalize, without running their exit handlers. */
static void exits_at_once(void) {
  MPI_Finalize();
  _exit(0);
}
static void killed_at_last(void) {
  MPI_Finalize();
  raise(SIGKILL);
}

/* 1 rank. Three short regions, each followed by 0.2 s in which the worker is idle and the first thread makes 30,000
 * calls. Then a last region. */
static void busy_between_regions(void) {
  for (int round = 0; round < 4; round++) {
#pragma omp parallel num_threads(2)
    usleep(100);
    if (round == 3) break;
    usleep(200000);
    for (int i = 0; i < 30000; i++) MPI_Send(&i, 1, MPI_INT, MPI_PROC_NULL, i, MPI_COMM_WORLD);
  }
}

static void foreign_names(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  RUN_IF_NAMED(meet);
  RUN_IF_NAMED(exits_at_once);
  RUN_IF_NAMED(killed_at_last);
  RUN_IF_NAMED(busy_between_regions);
  RUN_IF_NAMED(foreign_names);
  return MPI_Finalize();
}

/* Names the world, and runs one region of two threads. */
#line 1 "求解.c"
static void foreign_names(void) {
  MPI_Comm_set_name(MPI_COMM_WORLD, "größe");
#pragma omp parallel num_threads(2)
  usleep(100);
}
