/* sample_cost SECONDS. Twenty frames deep, it sweeps more memory than the caches hold, and adds up the moments in which
 * it stands still. Then it times a call of read that never blocks. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { size = 256 << 20, stride = 512, reads = 1000000 };

static double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double sweep(char* memory, double seconds) {
  double stolen = 0;
  double last = seconds_on(CLOCK_MONOTONIC);
  const double end = last + seconds;
  for (size_t at = 0; last < end; at = (at + stride) % size) {
    for (size_t line = 0; line < stride; line += 64) ++*(volatile char*)(memory + at + line);
    const double now = seconds_on(CLOCK_MONOTONIC);
    /* A shorter one is a cache miss, and in a longer one another process has had the core. */
    if (now - last > 1e-6 && now - last < 200e-6) stolen += now - last;
    last = now;
  }
  return stolen;
}

__attribute__((noinline)) static double descend(int depth, char* memory, double seconds) {
  volatile double stolen = depth == 0 ? sweep(memory, seconds) : descend(depth - 1, memory, seconds);
  return stolen;
}

int main(int argc, char** argv) {
  char* const memory = memset(malloc(size), 1, size);
  MPI_Init(&argc, &argv);
  const double first = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  const double stolen = descend(16, memory, atof(argv[1]));
  const int zeros = open("/dev/zero", O_RDONLY);
  const double second = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (int i = 0; i < reads; ++i) {
    if (read(zeros, memory, 1) != 1) return 1;
  }
  const double third = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  printf("{\"stolen\": %g, \"read_ns\": %g}\n", stolen / (second - first), (third - second) / reads * 1e9);
  MPI_Finalize();
}
