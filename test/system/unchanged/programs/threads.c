// Threads that make life hard for a tracer. One rank.
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test/support/scenario.h"

static atomic_int returned;
static int calls = 1;

static void* call_mpi(void* unused) {
  for (int i = 0, rank; i < calls; ++i) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return unused;
}

static void* run_thread(void* (*work)(void*), const pthread_attr_t* attributes) {
  pthread_t thread;
  void* result;
  if (pthread_create(&thread, attributes, work, NULL) != 0) MPI_Abort(MPI_COMM_WORLD, 3);
  pthread_join(thread, &result);
  return result;
}

static void* call_while_cancelled(void* unused) {
  pthread_cancel(pthread_self());
  call_mpi(unused);
  returned = 1;
  pthread_testcancel();
  return unused;
}

// No call is a cancellation point: not the first, nor one that waits for room. 50,000 MPI_Comm_rank.
static void cancelled(void) {
  calls = 50000;
  const int was_cancelled = run_thread(call_while_cancelled, NULL) == PTHREAD_CANCELED;
  printf("calls returned %d, cancelled %d\n", returned, was_cancelled);
}

// With no descriptor free, a new thread makes 1,000 MPI_Comm_rank, and then the first 200,000 MPI_Comm_size.
static void no_descriptor(void) {
  int opened[256], count = 0;
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
  while ((opened[count] = open("/dev/null", O_RDONLY)) >= 0) ++count;
  calls = 1000;
  run_thread(call_mpi, NULL);
  for (int i = 0, size; i < 200000; ++i) MPI_Comm_size(MPI_COMM_WORLD, &size);
  while (count > 0) close(opened[--count]);
}

// 3,000 threads, one after the other, with one MPI_Comm_rank each.
static void short_lived(void) {
  for (int i = 0; i < 3000; ++i) run_thread(call_mpi, NULL);
}

// One MPI_Comm_rank on the smallest stack that there is.
static void tiny_stack(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  run_thread(call_mpi, &attributes);
}

static void* start_grandchild(void* unused) {
  call_mpi(unused);
  return run_thread(call_mpi, NULL);
}

static void* sleep_first(void* unused) {
  usleep(50000);
  return start_grandchild(unused);
}

// Thread 0 starts thread 1, whose first call comes 50 ms later. That starts thread 2.
static void family(void) { run_thread(sleep_first, NULL); }

int main(int argc, char** argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  RUN_IF_NAMED(cancelled);
  RUN_IF_NAMED(no_descriptor);
  RUN_IF_NAMED(short_lived);
  RUN_IF_NAMED(tiny_stack);
  RUN_IF_NAMED(family);
  return MPI_Finalize();
}
