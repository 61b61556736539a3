/* Preloaded, it gives a process a wrong clock. From FALSE_CLOCK, "EPOCH OFFSET DRIFT": the wall clock is OFFSET
 * seconds ahead, and both clocks gain DRIFT seconds a second from EPOCH, in seconds since 1970. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long epoch;
static double offset;
static double drift;

static __attribute__((constructor)) void read_setting(void) {
  if (getenv("FALSE_CLOCK")) sscanf(getenv("FALSE_CLOCK"), "%lld %lf %lf", &epoch, &offset, &drift);
}

static long long true_time(clockid_t clock) {
  struct timespec time;
  syscall(SYS_clock_gettime, clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) return (int)syscall(SYS_clock_gettime, clock, time);
  long long now = (long long)(drift * (double)(true_time(CLOCK_REALTIME) - epoch * 1000000000LL));
  now += true_time(clock) + (clock == CLOCK_REALTIME ? (long long)(offset * 1e9) : 0);
  *time = (struct timespec){.tv_sec = now / 1000000000, .tv_nsec = now % 1000000000};
  return 0;
}
