/* Work that is measured in CPU time, so that a busy machine does not change it. */
#pragma once

#include <sys/resource.h>
#include <time.h>

static inline double cpu_milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

#define FOR_CPU_MILLISECONDS(amount) for (const double end = cpu_milliseconds() + (amount); cpu_milliseconds() < end;)

/* It moves in ticks. Reading the exact clock lets the kernel switch threads between ticks, where no sample is taken. */
static inline double coarse_cpu_milliseconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

/* A macro, so that the samples fall in the function that uses it. */
#define COMPUTE(amount)                                                                           \
  for (const double end = coarse_cpu_milliseconds() + (amount); coarse_cpu_milliseconds() < end;) \
    for (volatile int step = 0; step < 100000;) step = step + 1
