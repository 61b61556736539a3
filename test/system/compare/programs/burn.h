#pragma once

#include <time.h>

/* Uses that much CPU time in the function that says so, however busy the machine is. */
#define BURN(milliseconds)                                            \
  for (double end = cpu_time() + (milliseconds); cpu_time() < end;) { \
    for (volatile int turn = 0; turn < 20000; turn++) continue;       \
  }

static inline double cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}
