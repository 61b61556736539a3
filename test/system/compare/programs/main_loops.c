/* main_loops SCENARIO. Main loops of several shapes. */
#include <mpi.h>
#include <unistd.h>

#include "burn.h"
#include "test/support/scenario.h"

__attribute__((noinline)) static void advance(void) { BURN(2) }

__attribute__((noinline)) static void write_checkpoint(void) {
  BURN(100)
  usleep(1000000);
}

/* 30 steps with 1 to 5 exchanges each. On rank 1, step 17 has over a second of more work after its last call. */
static void checkpoint(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 30; step++) {
    advance();
    for (int left = 1 + step * 7 % 5; left > 0; left--)
      MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 0, NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (step == 17 && rank == 1) write_checkpoint();
  }
  MPI_Finalize();
}

/* 25 steps inside one region, without MPI. */
static void one_region(void) {
#pragma omp parallel num_threads(2)
  for (int step = 0; step < 25; step++) {
#pragma omp for
    for (int i = 0; i < 2; i++) advance();
#pragma omp single
    advance();
  }
}

static void straight(void) {
#pragma omp parallel num_threads(2)
  advance();
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(checkpoint);
  RUN_IF_NAMED(one_region);
  RUN_IF_NAMED(straight);
}
