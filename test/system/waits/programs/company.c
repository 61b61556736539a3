/* company SCENARIO. Threads and programs that run beside a job's own work. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include "test/support/scenario.h"

enum { work = 300000 };

static int rank;
static int word;

static void* receive(void* unused) {
  MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return unused;
}

static void* send(void* unused) {
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  return unused;
}

static void listener(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, receive, NULL);
  usleep(3 * work);
  send(NULL);
  pthread_join(thread, NULL);
}

/* Rank 1 is slow before it starts the thread that sends. */
static void late_start(void) {
  pthread_t thread;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    usleep(work);
    pthread_create(&thread, NULL, send, NULL);
    pthread_join(thread, NULL);
  } else {
    receive(NULL);
  }
  MPI_Barrier(MPI_COMM_WORLD); /* Ends the slow code. */
}

static void one_works(void) {
  if (rank == 0) usleep(work);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  if (argc == 1) {
#pragma omp parallel num_threads(4)
    usleep(1000);
    return 0;
  }
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  RUN_IF_NAMED(listener);
  RUN_IF_NAMED(late_start);
  RUN_IF_NAMED(one_works);
  return MPI_Finalize();
}
