/* totals SCENARIO [STEPS], on 2 ranks. Above each scenario stands what it does. */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD
static int rank, other, steps = 1;
static int in[64], out[64];
static volatile double sum;

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#define WORK_FOR(seconds)                                                      \
  for (const double until = cpu_seconds() + (seconds); cpu_seconds() < until;) \
    for (int i = 0; i < 200000; i++) sum += i

__attribute__((noinline)) static void shared_work(void) { WORK_FOR(0.05); }
__attribute__((noinline)) static void extra_work(void) { WORK_FOR(0.6); }

/* Calls that fill packets, so that the collector folds what came before them. */
static void many_calls(int count) {
  for (int i = 0; i < count; i++) MPI_Send(out, i % 64, MPI_INT, MPI_PROC_NULL, i, WORLD);
}

static int fibonacci(int n) {
  int one = 0, two = 0;
  if (n < 2) return n;
#pragma omp task shared(one)
  one = fibonacci(n - 1);
#pragma omp task shared(two)
  two = fibonacci(n - 2);
#pragma omp taskwait
  return one + two;
}

/* In each step, 1000 calls that move nothing, and 5 messages to the other rank: of 4, 8, 16, 32 and 64 bytes. */
static void exchange(void) {
  MPI_Request persistent[2], requests[2];
  MPI_Comm reversed;
  MPI_Comm_split(WORLD, 0, other, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  MPI_Recv_init(in, 64, MPI_INT, other, 1, WORLD, &persistent[0]);
  MPI_Send_init(out, 1, MPI_INT, other, 1, WORLD, &persistent[1]);
  for (int step = 0; step < steps; step++) {
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, 2, MPI_INT, rank, 2, in, 64, MPI_INT, rank, 2, reversed, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Isend(out, 4, MPI_INT, other, 3, WORLD, &requests[1]);
    many_calls(1000);
    for (int done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Send(out, 8, MPI_INT, other, 4, WORLD);
    MPI_Recv(in, 64, MPI_INT, other, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Iallreduce(MPI_IN_PLACE, out, 3, MPI_INT, MPI_MAX, reversed, &requests[0]);
    MPI_Sendrecv_replace(in, 16, MPI_INT, other, 5, other, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Bcast(out, 5, MPI_INT, 1, WORLD);
  }
  MPI_Request_free(&persistent[0]);
  MPI_Request_free(&persistent[1]);
  MPI_Comm_free(&reversed);
}

static void* one_call(void* unused) {
  int size = 0;
  MPI_Comm_size(WORLD, &size);
  return unused;
}

/* The exchange, and then something of every other kind: a cancelled receive, a put, a file, regions, tasks, locks and
 * 100 short threads. */
static void everything(void) {
  MPI_Request request;
  MPI_Win window;
  MPI_File file;
  exchange();
  MPI_Irecv(in, 1, MPI_INT, other, 99, WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_create(in, sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 7, MPI_INT, other, 0, 7, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at(file, 64 * rank, out, 16, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  for (int step = 0; step < steps; step++) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 6; i++) {
#pragma omp critical
        sum += i;
      }
#pragma omp single
      REQUIRE(fibonacci(8) == 21);
    }
    usleep(1000);
  }
  for (int i = 0; i < 100; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, one_call, NULL);
    pthread_join(thread, NULL);
  }
  shared_work();
}

/* Rank 1 has 13 times the work of rank 0, all but the first part in extra_work. */
static void uneven(void) {
  shared_work();
  if (rank == 1) extra_work();
  MPI_Barrier(WORLD);
}

/* Calls, and nothing that depends on the other rank. */
static void calls(void) { many_calls(1000 * steps); }

/* After the exchange, each rank posts a receive with tag 7. Long after,
 * rank 0 waits for its receive and rank 1 polls for its own. Rank 0 has sent tag 8 instead. */
static void deadlock(void) {
  MPI_Request request;
  exchange();
  MPI_Irecv(in, 1, MPI_INT, other, 7, WORLD, &request);
  many_calls(50000);
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 8, WORLD);
  if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int done = 0; !done; usleep(100)) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* After the exchange, rank 1 crashes while rank 0 waits for it. */
static void crash(void) {
  exchange();
  many_calls(50000);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Recv(in, 1, MPI_INT, 1, 6, WORLD, MPI_STATUS_IGNORE);
  usleep(300000);
  raise(SIGSEGV);
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  other = 1 - rank;
  if (argc > 2) steps = atoi(argv[2]);
  RUN_IF_NAMED(exchange);
  RUN_IF_NAMED(everything);
  RUN_IF_NAMED(uneven);
  RUN_IF_NAMED(calls);
  RUN_IF_NAMED(deadlock);
  RUN_IF_NAMED(crash);
  if (rank == 0) puts("done");
  return MPI_Finalize();
}
