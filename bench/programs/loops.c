/* loops KIND COUNT. Repeats one cheap operation, and rank 0 prints its figures as JSON. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef __clang__ /* GCC builds it for the OpenMP loops only, which need no cycle counter. */
#define __builtin_readcyclecounter() ((unsigned long long)nanoseconds())
#endif

static int rank;
static double data;
static double slowest; /* The 99.9th percentile of `spread`, in ticks. */

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void send(long count) {
  for (long i = 0; i < count; i++) MPI_Send(&data, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/* Each level is a frame of its own. With `main`, its caller's three and `deep_send`, the path has 20. */
__attribute__((noinline)) static void send_below(int levels, long count) {
  if (levels > 1)
    send_below(levels - 1, count);
  else
    send(count);
  __asm__ volatile("");
}

__attribute__((noinline)) static void deep_send(long count) {
  send_below(15, count);
  __asm__ volatile("");
}

/* 256 paths that differ at eight levels, and end at one place with one stack pointer. */
__attribute__((noinline)) static void send_along(int levels, long turns) {
  if (levels == 0) {
    send(1);
  } else if (turns % 2) {
    send_along(levels - 1, turns / 2);
    __asm__ volatile("nop");
  } else {
    send_along(levels - 1, turns / 2);
  }
  __asm__ volatile("");
}

static void varied_send(long count) {
  for (long i = 0; i < count; i++) send_along(8, i);
}

static void cycle(long count) {
  double in = 0;
  for (long i = 0; i < count; i++) {
    MPI_Request request;
    MPI_Isend(&data, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &request);
    MPI_Recv(&in, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

/* `count` messages, half in each direction. */
static void ping_pong(long count) {
  for (long i = 0; i < count; i++) {
    if (i % 2 == rank)
      MPI_Send(&data, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
    else
      MPI_Recv(&data, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void poll(long count) {
  int found = 0;
  for (long i = 0; i < count; i++) MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void region(long count) {
  for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
  }
}

static void task(long count) {
#pragma omp parallel num_threads(1)
  for (long i = 0; i < count; i++) {
#pragma omp task
    __asm__ volatile("");
  }
}

static void two_reads(long count) {
  for (long i = 0; i < 2 * count; i++) __asm__ volatile("" : : "r"(__builtin_readcyclecounter()));
}

static void spread(long count) {
  enum { bins = 100000 };
  static long taking[bins];
  for (long i = 0; i < count; i++) {
    const unsigned long long before = __builtin_readcyclecounter();
    send(1);
    const unsigned long long ticks = __builtin_readcyclecounter() - before;
    taking[ticks < bins ? ticks : bins - 1]++;
  }
  int bin = bins - 1;
  for (long above = taking[bin]; above < count / 1000; above += taking[bin]) bin--;
  slowest = bin;
}

static long peak_kib(void) {
  char line[256];
  long kib = 0;
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %ld", &kib) != 1) continue;
  fclose(status);
  return kib;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(long);
  } kinds[] = {{"send", send},           {"cycle", cycle},
               {"ping_pong", ping_pong}, {"poll", poll},
               {"region", region},       {"task", task},
               {"two_reads", two_reads}, {"spread", spread},
               {"deep_send", deep_send}, {"varied_send", varied_send}};
  MPI_Init(&argc, &argv);
  const double started = nanoseconds();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const long count = atol(argv[2]);
  if (strcmp(argv[1], "ping_pong") == 0) MPI_Barrier(MPI_COMM_WORLD);
  const double before = nanoseconds();
  const unsigned long long ticks = __builtin_readcyclecounter();
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    if (strcmp(argv[1], kinds[i].name) == 0) kinds[i].run(count);
  }
  const double elapsed = nanoseconds() - before;
  const double tick = elapsed / (double)(__builtin_readcyclecounter() - ticks);
  if (rank == 0) {
    printf("{\"ns\": %f, \"started\": %f, \"peak_kib\": %ld, \"slowest_ns\": %f}\n",
           elapsed / (double)(count ? count : 1), started / 1e9, peak_kib(), slowest * tick);
  }
  return MPI_Finalize();
}
