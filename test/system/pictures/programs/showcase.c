/* On 2 ranks. Above each scenario stands what it does. */
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD
static int rank;
static char data[4][100];

/* Rank 1 waits 0.5 s for 100 B with tag 7. Then it answers with 3 messages of 8 B, and both join a reduction. */
static void late_sender(void) {
  MPI_Request requests[3];
  MPI_Barrier(WORLD);
  if (rank == 0) {
    usleep(500000);
    MPI_Send(data[0], 100, MPI_CHAR, 1, 7, WORLD); /* late */
    for (int i = 0; i < 3; i++) MPI_Irecv(data[i], 8, MPI_CHAR, MPI_ANY_SOURCE, i, WORLD, &requests[i]);
  } else {
    MPI_Recv(data[0], 100, MPI_CHAR, 0, 7, WORLD, MPI_STATUS_IGNORE); /* waits */
    for (int i = 0; i < 3; i++) MPI_Isend(data[i], 8, MPI_CHAR, 0, i, WORLD, &requests[i]);
  }
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, data[3], 4, MPI_BYTE, MPI_BOR, WORLD);
}

/* On rank 0, a team of 2 runs 2 tasks. The second depends on the first, which lasts until the second exists. */
static void tasks(void) {
  _Atomic int both_exist = 0;
  int token = 0;
  if (rank != 0) return;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : token) /* first */
    while (!both_exist) usleep(100);
#pragma omp task depend(in : token) /* second */
    usleep(100);
    both_exist = 1;
  }
}

/* On rank 0, a team of 2 whose members each lead a team of 3. These last until all 6 threads are in them. */
static void nested_teams(void) {
  _Atomic int arrived = 0;
  if (rank != 0) return;
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
  for (arrived++; arrived < 6;) usleep(100);
}

/* Rank 0 sends 1 B before two barriers and 2 B after them, with one tag. Rank 1 takes both after the barriers. */
static void in_flight(void) {
  if (rank == 0) MPI_Send(data[0], 1, MPI_CHAR, 1, 0, WORLD);
  MPI_Barrier(WORLD);
  if (rank == 1) usleep(20000);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Send(data[0], 2, MPI_CHAR, 1, 0, WORLD);
  for (int i = 0; i < 2 && rank == 1; i++) MPI_Recv(data[0], 2, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* 300,000 calls on each rank, a second of quiet, then late_sender. */
static void many_calls(void) {
  for (int i = 0; i < 300000; i++) MPI_Send(data[0], 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD);
  sleep(1);
  late_sender();
}

/* Rank 0 does not record for 0.3 s. */
static void paused(void) {
  if (rank == 0) {
    MPI_Pcontrol(0);
    usleep(300000);
    MPI_Pcontrol(1);
  }
  MPI_Barrier(WORLD);
}

/* Rank 0 sends 1 B, which arrives. Rank 1 sends 20 messages of 100 B that nobody receives. */
static void never_received(void) {
  if (rank == 0) MPI_Send(data[0], 1, MPI_CHAR, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(data[0], 1, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 20 && rank == 1; i++) MPI_Send(data[0], 100, MPI_CHAR, 0, 5, WORLD);
  MPI_Barrier(WORLD);
}

/* Five regions on rank 0: four of 20 ms, and one of 600 ms. */
static void one_long(void) {
  for (int i = 0; i < 5 && rank == 0; i++) {
#pragma omp parallel num_threads(1)
    usleep(i == 3 ? 600000 : 20000);
  }
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(WORLD, &rank);
  RUN_IF_NAMED(late_sender);
  RUN_IF_NAMED(tasks);
  RUN_IF_NAMED(nested_teams);
  RUN_IF_NAMED(in_flight);
  RUN_IF_NAMED(many_calls);
  RUN_IF_NAMED(paused);
  RUN_IF_NAMED(never_received);
  RUN_IF_NAMED(one_long);
  return MPI_Finalize();
}
