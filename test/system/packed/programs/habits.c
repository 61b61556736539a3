/* Above each scenario stands what it does. */
#include <hpctrace.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "test/support/scenario.h"

static int rank;
static int size;
static char out[4096];
static char in[4][4096];

static void work(int rounds) {
  for (volatile int i = 0; i < rounds; i = i + 1) {
  }
}

/* Every way of passing a message, round a ring. A message's size tells its step, so a wrong pair changes the totals. */
static void exchange(int step, MPI_Comm comm, MPI_Request* persistent) {
  const int next = (rank + 1) % size;
  const int last = (rank + size - 1) % size;
  MPI_Request requests[4];
  MPI_Irecv(in[0], sizeof out, MPI_CHAR, step % 2 ? MPI_ANY_SOURCE : last, 1, comm, &requests[0]);
  MPI_Irecv(in[1], sizeof out, MPI_CHAR, last, 1, comm, &requests[1]);
  MPI_Isend(out, 1 + step, MPI_CHAR, next, 1, comm, &requests[2]);
  MPI_Isend(out, 1000 + step, MPI_CHAR, next, 1, comm, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  MPI_Sendrecv(out, 2 * step, MPI_CHAR, last, 2, in[0], sizeof out, MPI_CHAR, MPI_ANY_SOURCE, 2, comm,
               MPI_STATUS_IGNORE);
  MPI_Send(out, 1, MPI_CHAR, MPI_PROC_NULL, 0, comm);
  MPI_Startall(2, persistent);
  MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
  if (step % 7 == 0) {
    MPI_Irecv(in[0], 1, MPI_CHAR, last, 99, comm, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  }
}

/* 2 ranks or more. 120 steps inside one parallel region, with uneven work, barriers, a task and an exchange. The
 * communicator is made anew each 25 steps. Each step also sends a message that is received 10 steps later, and one
 * request lasts the whole run. Rank 0 sends 3 messages that nobody receives. */
static void steps(void) {
  const int next = (rank + 1) % size;
  const int last = (rank + size - 1) % size;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request persistent[2];
  MPI_Request longest;
  MPI_Send_init(out, 8, MPI_CHAR, next, 3, MPI_COMM_WORLD, &persistent[0]);
  MPI_Recv_init(in[2], 8, MPI_CHAR, last, 3, MPI_COMM_WORLD, &persistent[1]);
  MPI_Irecv(in[3], 8, MPI_CHAR, last, 4, MPI_COMM_WORLD, &longest);
#pragma omp parallel num_threads(2)
  for (int step = 0; step < 120; step++) {
#pragma omp for schedule(static, 1)
    for (int part = 0; part < 2; part++) work((step + rank + part) % 3 * 20000);
    for (int again = 0; again < 4; again++) {
#pragma omp barrier
    }
#pragma omp master
    {
#pragma omp task
      work(1000);
      if (step % 25 == 0 && step > 0) MPI_Comm_free(&comm);
      if (step % 25 == 0) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
      exchange(step, comm, persistent);
      if (step < 110) MPI_Send(out, step, MPI_CHAR, next, 5, MPI_COMM_WORLD);
      if (step >= 10) MPI_Recv(in[0], sizeof out, MPI_CHAR, last, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 0 && step % 40 == 20) MPI_Send(out, 1, MPI_CHAR, next, 6, MPI_COMM_WORLD);
      if (step == 60) MPI_Send(out, 8, MPI_CHAR, next, 4, MPI_COMM_WORLD);
      MPI_Allreduce(MPI_IN_PLACE, in[0], 1, MPI_INT, MPI_MAX, comm);
      (void)MPI_Wtime();
    }
  }
  MPI_Wait(&longest, MPI_STATUS_IGNORE);
}

/* 1,000,000 calls: four times what a ring holds. */
static void burst(void) {
  for (int i = 0; i < 1000000; i++) MPI_Comm_size(MPI_COMM_WORLD, &size);
}

/* Those calls, and then it is killed. */
static void killed(void) {
  burst();
  raise(SIGKILL);
}

/* 100 regions called "cycle", each of 50 calls and a millisecond or more. */
static void cycles(void) {
  for (int cycle = 0; cycle < 100; cycle++) {
    hpctrace_push("cycle");
    for (int i = 0; i < 50; i++) MPI_Comm_size(MPI_COMM_WORLD, &size);
    usleep(1000);
    hpctrace_pop();
  }
}

__attribute__((noinline)) static void nap(void) {
  usleep(400000);
  work(1);
}

/* One thread sleeps for 0.4 s, while the other makes calls. */
static void asleep(void) {
  static _Atomic int is_awake;
#pragma omp parallel num_threads(2)
  {
#pragma omp masked filter(1)
    {
      nap();
      is_awake = 1;
    }
#pragma omp masked
    while (!is_awake) {
      for (int i = 0; i < 50; i++) MPI_Barrier(MPI_COMM_SELF);
      usleep(1000);
    }
  }
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Group world;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_size(world, &size);
  RUN_IF_NAMED(steps);
  RUN_IF_NAMED(cycles);
  RUN_IF_NAMED(asleep);
  RUN_IF_NAMED(burst);
  RUN_IF_NAMED(killed);
  return MPI_Finalize();
}
