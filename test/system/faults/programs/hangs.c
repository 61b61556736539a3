/* Jobs that stand still. Above each scenario stand its ranks, and why. */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD
static int rank;
static int value;

/* 4 ranks. 0, 1 and 2 each receive from the next, round in a circle. Rank 3 only waits for rank 0. */
static void circle(void) { MPI_Recv(&value, 1, MPI_INT, (rank + 1) % (rank < 3 ? 3 : 4), 7, WORLD, MPI_STATUS_IGNORE); }

/* 3 ranks. Rank 2 never comes to the Allreduce: it waits for rank 0. */
static void absent(void) {
  if (rank == 2) MPI_Recv(&value, 1, MPI_INT, 0, 8, WORLD, MPI_STATUS_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
}

/* 2 ranks. Each takes the other for the root. */
static void two_roots(void) { MPI_Bcast(&value, 1, MPI_INT, 1 - rank, WORLD); }

/* 2 ranks. Rank 0 sends tag 8 and goes on to finalize; rank 1 wants tag 9. */
static void wrong_tag(void) {
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 8, WORLD);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 9, WORLD, MPI_STATUS_IGNORE);
}

/* 2 ranks. Rank 0 sends on "copy", and rank 1 receives on the world. Both wait for a request. */
static void wrong_communicator(void) {
  MPI_Comm copy;
  MPI_Request request;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_set_name(copy, "copy");
  if (rank == 0) MPI_Issend(&value, 1, MPI_INT, 1, 5, copy, &request);
  if (rank == 1) MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 5, WORLD, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

/* 2 ranks. Each only polls for the other. */
static void polling(void) {
  MPI_Request request;
  if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 4, WORLD, &request);
  for (int found = 0; !found; usleep(100)) {
    if (rank == 0) MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Iprobe(0, 4, WORLD, &found, MPI_STATUS_IGNORE);
  }
}

/* 1 rank. Thread 0 takes a lock into a barrier, and thread 1 wants it before that barrier. */
static void held_lock(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) omp_set_lock(&lock);
#pragma omp barrier
    if (omp_get_thread_num() == 1) omp_set_lock(&lock);
#pragma omp barrier
  }
}

/* 3 ranks. After a barrier, ranks 0 and 2 wait for rank 1, which ends in the way named. */
static void leave_the_others(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank != 1) MPI_Recv(&value, 1, MPI_INT, 1, 6, WORLD, MPI_STATUS_IGNORE);
  usleep(300000);
}
static void crash(void) { leave_the_others(), raise(SIGSEGV); }
static void out_of_memory(void) { leave_the_others(), raise(SIGKILL); }
static void early_exit(void) { leave_the_others(), exit(1); }
static void give_up(void) { leave_the_others(), MPI_Abort(WORLD, 1); }

static void work_until_told(void) {
  while (access("go_on", F_OK) != 0) usleep(10000);
}

/* 3 ranks, and no deadlock. Thread 0 of ranks 0 and 1 waits for the other rank, but thread 1 of rank 1 works until
 * there is a file "go_on", and then sends. Rank 2 waits in the barrier. */
static void slow(void) {
#pragma omp parallel num_threads(2) if (rank == 1)
  if (rank < 2 && omp_get_thread_num() == 0) {
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
  } else if (rank == 1) {
    work_until_told();
    MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
  }
  MPI_Barrier(WORLD);
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  RUN_IF_NAMED(circle);
  RUN_IF_NAMED(absent);
  RUN_IF_NAMED(two_roots);
  RUN_IF_NAMED(wrong_tag);
  RUN_IF_NAMED(wrong_communicator);
  RUN_IF_NAMED(polling);
  RUN_IF_NAMED(held_lock);
  RUN_IF_NAMED(crash);
  RUN_IF_NAMED(out_of_memory);
  RUN_IF_NAMED(early_exit);
  RUN_IF_NAMED(give_up);
  RUN_IF_NAMED(slow);
  return MPI_Finalize();
}
