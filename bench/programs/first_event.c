/* first_event COUNT ALIVE. Starts threads one at a time, and prints the mean time of their first MPI call as JSON.
 * With ALIVE 1 they all stay to the end, so none can take another's ring. */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static double seconds;
static sem_t called, may_end;

static void* work(void* unused) {
  int rank;
  const double before = PMPI_Wtime();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  seconds += PMPI_Wtime() - before;
  sem_post(&called);
  sem_wait(&may_end);
  return unused;
}

static void join(pthread_t* threads, int count) {
  for (int i = 0; i < count; ++i) sem_post(&may_end);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

int main(int argc, char** argv) {
  int level, rank, alive = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int count = atoi(argv[1]);
  pthread_t* threads = calloc(count, sizeof *threads);
  sem_init(&called, 0, 0);
  sem_init(&may_end, 0, 0);
  const double before = PMPI_Wtime();
  for (int i = 0; i < count; ++i) {
    pthread_create(&threads[alive++], NULL, work, NULL);
    sem_wait(&called);
    if (atoi(argv[2]) == 1) continue;
    join(threads, alive);
    alive = 0;
  }
  join(threads, alive);
  printf("{\"us\": %f, \"seconds\": %f}\n", 1e6 * seconds / count, PMPI_Wtime() - before);
  free(threads);
  return MPI_Finalize();
}
