/* inside SCENARIO. Everyone computes 0.02 s in common(), and one thread 0.2 s in planted(). */
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include "test/support/scenario.h"
#include "test/system/inside/programs/burn.h"

static int rank;

static void common(void) { BURN(0.02); }
static void planted(void) { BURN(0.2); }

static void ranks(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  common();
  if (rank == 1) planted();
  MPI_Barrier(MPI_COMM_WORLD);
}

static void tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int task = 0; task < 2; ++task) {
#pragma omp task
    {
      common();
      if (task == 1) planted();
    }
  }
}

static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    const int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2)
    {
      common();
      if (outer == 1 && omp_get_thread_num() == 1) planted();
    }
  }
}

static void even(void) {
#pragma omp parallel num_threads(2)
  {
    common();
    planted();
  }
}

/* Formatting takes CPU time, so that the disk plays no part. */
static void save(void) {
  FILE* file = fopen("/dev/null", "w");
  const clock_t start = clock();
  while (rank == 0 && clock() - start < CLOCKS_PER_SEC / 5) {
    for (int line = 1; line < 1000; ++line) fprintf(file, "%.15e\n", 1.0 / line);
  }
  fclose(file);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* 150 MiB, evenly over 1.5 s of CPU time. */
static void leak(void) {
  for (int step = 0; step < 150; ++step) {
    volatile char* block = malloc(1 << 20);
    for (int page = 0; page < 1 << 20; page += 4096) block[page] = 1;
    BURN(0.01);
  }
}

static void await_input(void) {
  int ends[2];
  char byte;
  REQUIRE(pipe(ends) == 0 && read(ends[0], &byte, 1) == 1);
}

/* Until the file "go" exists, rank 0 is in MPI and rank 1 computes, beside a thread that is blocked for good. */
static void stuck(void) {
#pragma omp parallel num_threads(2) if (rank == 1)
  if (omp_get_thread_num() == 1) {
    await_input();
  } else if (rank == 1) {
    while (access("go", F_OK) != 0) planted();
    MPI_Abort(MPI_COMM_WORLD, 3);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  RUN_IF_NAMED(ranks);
  RUN_IF_NAMED(tasks);
  RUN_IF_NAMED(nested);
  RUN_IF_NAMED(even);
  RUN_IF_NAMED(save);
  RUN_IF_NAMED(leak);
  RUN_IF_NAMED(stuck);
  MPI_Finalize();
  return 0;
}
