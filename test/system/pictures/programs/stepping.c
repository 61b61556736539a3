/* On 1 rank. First, 20 regions inside each other, and "innermost" inside those. Then 40 steps, in which `advance` calls
 * `crunch` for 2 ms of CPU time and `exchange` makes a barrier. In step 30, `crunch` takes 400 ms. */
#include <hpctrace.h>
#include <mpi.h>
#include <time.h>
#include <unistd.h>

static volatile double sum;

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) static void crunch(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    for (int i = 0; i < 100000; i++) sum = sum + 1;
  }
}

__attribute__((noinline)) static void advance(int step) {
  crunch(step == 30 ? 0.4 : 0.002);
  sum = 0;
}

__attribute__((noinline)) static void exchange(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  sum = 1;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int level = 0; level <= 20; level++) hpctrace_push(level < 20 ? "outer" : "innermost");
  usleep(1000);
  for (int level = 0; level <= 20; level++) hpctrace_pop();
  for (int step = 0; step < 40; step++) {
    advance(step);
    exchange();
  }
  return MPI_Finalize();
}
