// Processes that make life hard for a tracer. They use timers, and no MPI.
#define _GNU_SOURCE
#include <fcntl.h>
#include <hpctrace.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/scenario.h"

static void regions(const char* name, int count) {
  for (int i = 0; i < count; ++i) {
    hpctrace_begin(name);
    hpctrace_end(name);
  }
}

static void steps(void) { regions("step", 1000); }

// A data file takes descriptor 2, and then comes a mistake that earns a warning. Prints the file's size, 13.
static void stderr_reused(void) {
  close(STDERR_FILENO);
  const int data = open("data", O_WRONLY | O_CREAT | O_TRUNC, 0644);
  dprintf(data, "first\n");
  regions("step", 1);
  usleep(300000);
  hpctrace_end("never begun");
  dprintf(data, "second\n");
  printf("descriptor %d has %ld bytes\n", data, (long)lseek(data, 0, SEEK_END));
}

static void stderr_reused_late(void) {
  hpctrace_counter("start", 0);
  stderr_reused();
}

// Waits until it has no child left. It has three.
static void subreaper(void) {
  int reaped = 0;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  steps();
  for (int i = 0; i < 3; ++i) {
    if (fork() == 0) _exit(0);
  }
  alarm(20);
  while (wait(NULL) > 0) ++reaped;
  printf("reaped %d\n", reaped);
}

static volatile sig_atomic_t ticks;
static sigjmp_buf way_out;

static void on_tick(int number) {
  (void)number;
  regions("tick", 1);
  ++ticks;
}

static void tick_often(void (*handler)(int), long microseconds) {
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

// A handler records while the thread does little else. Leaves both counts in the file "counts".
static void handler_records(void) {
  int count = 0;
  regions("step", 1);
  tick_often(on_tick, 50);
  for (count = 1; ticks < 100; ++count) regions("step", 1);
  tick_often(SIG_IGN, 0);
  dprintf(open("counts", O_WRONLY | O_CREAT | O_TRUNC, 0644), "{\"step\": %d, \"tick\": %d}", count, ticks);
}

static void jump_out(int number) { siglongjmp(way_out, number); }

// A handler jumps out of a loop of counters, five times. Then come 1,000 steps.
static void handler_jumps(void) {
  hpctrace_counter("spin", 0);
  for (volatile int round = 0; round < 5; ++round) {
    if (sigsetjmp(way_out, 1) != 0) continue;
    signal(SIGALRM, jump_out);
    ualarm(500, 0);
    for (;;) hpctrace_counter("spin", 1);
  }
  steps();
}

static void* more_steps(void* unused) {
  regions("step", 100000);
  return unused;
}

// Removes its own shared memory, as a logout may, after 1,000 steps. Then it and a new thread make 100,000 each.
static void memory_removed(void) {
  pthread_t thread;
  steps();
  usleep(500000);
  if (system("rm -rf \"$HPCTRACE_SHM_DIR\"/hpctrace-* 2>/dev/null; true") != 0) exit(1);
  pthread_create(&thread, NULL, more_steps, NULL);
  pthread_join(thread, NULL);
  usleep(300000);
  more_steps(NULL);
}

// Two different mistakes.
static void mistakes(void) {
  regions("solve", 1);
  hpctrace_end("solve");
  hpctrace_begin("outer");
  hpctrace_begin("inner");
  hpctrace_end("outer");
}

static pthread_barrier_t turn;

static void* work_through_pause(void* unused) {
  regions("before", 1);
  for (int i = 0; i < 2; ++i) pthread_barrier_wait(&turn);
  regions("hidden", 1);
  for (int i = 0; i < 2; ++i) pthread_barrier_wait(&turn);
  usleep(300000);
  regions("after", 1);
  return unused;
}

// Both threads' next events come 300 ms after the pause has ended.
static void resume(void) {
  pthread_t thread;
  pthread_barrier_init(&turn, NULL, 2);
  regions("before", 1);
  pthread_create(&thread, NULL, work_through_pause, NULL);
  pthread_barrier_wait(&turn);
  hpctrace_pause();
  for (int i = 0; i < 2; ++i) pthread_barrier_wait(&turn);
  hpctrace_resume();
  pthread_barrier_wait(&turn);
  pthread_join(thread, NULL);
  regions("after", 1);
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(steps);
  RUN_IF_NAMED(stderr_reused);
  RUN_IF_NAMED(stderr_reused_late);
  RUN_IF_NAMED(subreaper);
  RUN_IF_NAMED(handler_records);
  RUN_IF_NAMED(handler_jumps);
  RUN_IF_NAMED(memory_removed);
  RUN_IF_NAMED(mistakes);
  RUN_IF_NAMED(resume);
}
