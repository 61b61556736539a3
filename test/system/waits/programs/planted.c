/* planted SCENARIO. Each scenario has one long sleep, whose place has a comment "planted: SCENARIO". */
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include "test/support/scenario.h"

enum { delay = 600000 };

static int rank;
static int data;

static void sleep_if(int is_late) {
  if (is_late) usleep(delay);
}

static void late_send(void) {
  sleep_if(rank == 1);
  if (rank == 1) MPI_Send(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* planted: late_send. */
  if (rank == 0) MPI_Recv(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late_isend(void) {
  MPI_Request requests[2];
  int received = 0;
  MPI_Irecv(&received, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
  sleep_if(rank == 1);
  MPI_Isend(&data, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]); /* planted: late_isend. */
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void probed(void) {
  sleep_if(rank == 1);
  if (rank == 1) MPI_Send(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* planted: probed. */
  if (rank != 0) return;
  MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late_receive(void) {
  sleep_if(rank == 1);
  if (rank == 0) MPI_Ssend(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* planted: late_receive. */
}

static void late_irecv(void) {
  MPI_Request request;
  sleep_if(rank == 1);
  if (rank == 0) MPI_Issend(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Irecv(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request); /* planted: late_irecv. */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void allreduce(void) {
  sleep_if(rank == 1);
  MPI_Allreduce(MPI_IN_PLACE, &data, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* planted: allreduce. */
}

static void broadcast(void) {
  sleep_if(rank == 1);
  MPI_Bcast(&data, 1, MPI_INT, 1, MPI_COMM_WORLD); /* planted: broadcast. */
}

static void reduce(void) {
  int sum = 0;
  sleep_if(rank == 1);
  MPI_Reduce(&data, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* planted: reduce. */
}

/* Rank 0 waits for rank 1, which waits for rank 2, whose thread 1 is slow in the first of two loops. */
static void chain(void) {
#pragma omp parallel for num_threads(2) /* planted: chain. */
  for (int i = 0; i < 2; i++) sleep_if(rank == 2 && i == 1);
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; i++) usleep(delay / 3);
  if (rank < 2) MPI_Recv(&data, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank > 0) MPI_Send(&data, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
}

/* Thread 1 of each rank makes the call. */
static void from_threads(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    sleep_if(rank == 1);
    if (rank == 1) MPI_Send(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); /* planted: from_threads. */
    if (rank == 0) MPI_Recv(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void await(_Atomic int* flag) {
  while (!*flag) usleep(1000);
}

static void critical(void) {
  _Atomic int is_held = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
#pragma omp critical /* planted: critical. */
    {
      is_held = 1;
      usleep(delay);
    }
  } else {
    await(&is_held);
#pragma omp critical
    data++;
  }
}

/* Thread 0 makes a task and lets thread 1, in the barrier, take it. */
static void hand_over_task(int waits) {
  _Atomic int has_started = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp task shared(has_started) /* planted: taskwait. planted: task_in_barrier. */
    {
      has_started = 1;
      usleep(delay);
    }
    await(&has_started);
    if (waits) {
#pragma omp taskwait
    }
  }
}

static void taskwait(void) { hand_over_task(1); }

static void task_in_barrier(void) { hand_over_task(0); }

/* Threads 0 and 1 are the outer team. Only thread 1 has an inner one, so its worker is thread 2. */
static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
#pragma omp parallel for num_threads(2) /* planted: nested. */
    for (int i = 0; i < 2; i++) sleep_if(i == 1);
  }
}

static void balanced(void) {
  usleep(4 * delay);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  RUN_IF_NAMED(late_send);
  RUN_IF_NAMED(late_isend);
  RUN_IF_NAMED(probed);
  RUN_IF_NAMED(late_receive);
  RUN_IF_NAMED(late_irecv);
  RUN_IF_NAMED(allreduce);
  RUN_IF_NAMED(broadcast);
  RUN_IF_NAMED(reduce);
  RUN_IF_NAMED(chain);
  RUN_IF_NAMED(from_threads);
  RUN_IF_NAMED(critical);
  RUN_IF_NAMED(taskwait);
  RUN_IF_NAMED(task_in_barrier);
  RUN_IF_NAMED(nested);
  RUN_IF_NAMED(balanced);
  return MPI_Finalize();
}
