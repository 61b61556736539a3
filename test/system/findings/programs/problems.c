/* problems SCENARIO. Each scenario has one problem, whose place has a comment "here: SCENARIO". */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD

static int rank;
static volatile int sink;

/* Rank 0 is also 10 ms late, which is no news beside the writing. */
static void small_writes(void) {
  const double value = 0;
  MPI_File file;
  MPI_File_open(WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  if (rank == 0) usleep(10000);
  for (long i = 0; i < 100000; i++)
    MPI_File_write_at(file, (2 * i + rank) * 8, &value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE); /* here: small_writes. */
  MPI_File_close(&file);
}

/* On one rank a call takes 10 ns. Together they must outweigh one that loses its core for a while. */
enum { many_calls = 2000000 };

static void barriers(void) {
  for (int i = 0; i < many_calls; i++) MPI_Barrier(WORLD); /* here: barriers. */
}

static void small_reductions(void) {
  int value = 0;
  for (int i = 0; i < many_calls; i++)
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD); /* here: small_reductions. */
}

enum { large = 8 << 20 };
static char in[large];
static char out[large];

static void large_blocking(void) {
  for (int i = 0; i < 40; i++)
    MPI_Sendrecv(out, large, MPI_CHAR, 0, 0, in, large, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void large_nonblocking(void) {
  for (int i = 0; i < 40; i++) {
    MPI_Request requests[2];
    MPI_Irecv(in, large, MPI_CHAR, 0, 0, WORLD, &requests[0]);
    MPI_Isend(out, large, MPI_CHAR, 0, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

static void long_critical(void) {
#pragma omp parallel num_threads(3)
  for (int i = 0; i < 2; i++) {
#pragma omp critical /* here: long_critical. */
    usleep(50000);
  }
}

static void busy_critical(void) {
#pragma omp parallel num_threads(2)
  for (int i = 0; i < 30000; i++) {
#pragma omp critical
    sink = i;
  }
}

static void tiny_regions(void) {
  for (int i = 0; i < 1500; i++) {
#pragma omp parallel num_threads(2)
    sink = 1;
#pragma omp parallel num_threads(2)
    sink = 2;
  }
}

/* Both have rank 0 late first, which a report must not open with. */
static void deadlock(void) {
  if (rank == 0) usleep(200000);
  MPI_Barrier(WORLD);
  alarm(2);
  MPI_Recv(in, 1, MPI_CHAR, 1 - rank, 7, WORLD, MPI_STATUS_IGNORE); /* here: deadlock. */
}

static void crash(void) {
  if (rank == 0) usleep(200000);
  MPI_Barrier(WORLD); /* here: crash. */
  if (rank == 1) usleep(100000), raise(SIGSEGV);
  MPI_Recv(in, 1, MPI_CHAR, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(WORLD, &rank);
  RUN_IF_NAMED(small_writes);
  RUN_IF_NAMED(barriers);
  RUN_IF_NAMED(small_reductions);
  RUN_IF_NAMED(large_blocking);
  RUN_IF_NAMED(large_nonblocking);
  RUN_IF_NAMED(long_critical);
  RUN_IF_NAMED(busy_critical);
  RUN_IF_NAMED(tiny_regions);
  RUN_IF_NAMED(deadlock);
  RUN_IF_NAMED(crash);
  return MPI_Finalize();
}
