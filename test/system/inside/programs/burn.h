#pragma once

#include <time.h>

/* Computes for this much of the thread's CPU time, in the function that says so. */
#define BURN(seconds)                                                                         \
  do {                                                                                        \
    struct timespec first, now;                                                               \
    volatile double sum = 0;                                                                  \
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &first);                                           \
    do {                                                                                      \
      for (int term = 1; term < 50000; ++term) sum = sum + 1.0 / term;                        \
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);                                           \
    } while ((now.tv_sec - first.tv_sec) + 1e-9 * (now.tv_nsec - first.tv_nsec) < (seconds)); \
  } while (0)
