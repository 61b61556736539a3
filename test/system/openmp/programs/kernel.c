/* A plug-in, built against one copy of libgomp or another. It has 2 regions: 1 thread as it loads, and one in `run`. */
#include <omp.h>

static int loaded;

__attribute__((constructor)) static void load(void) {
#pragma omp parallel num_threads(1)
  loaded = 1;
}

/* A tail call. It waits only for a team of this plug-in's own libgomp. */
__attribute__((noinline)) void meet(void) {
#pragma omp barrier
}

/* Returns `threads`, unless the region runs on another libgomp than the one that is told the number. Its thread 0
 * alone calls `other`. */
int run(int threads, void (*other)(void)) {
  int count = 0;
  omp_set_num_threads(threads);
#pragma omp parallel reduction(+ : count)
  {
    if (other != 0 && omp_get_thread_num() == 0) other();
    count += loaded;
  }
  return count;
}
