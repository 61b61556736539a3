/* signals WAY counts each signal that can be caught, and prints those that did not arrive exactly once.
 *   group, leader  It sends them all to its process group, or to that group's leader alone.
 *   one_by_one     It sends them all to the leader, the leader's children and itself, as a scheduler does.
 *   interrupt      It makes the file "ready", and expects only SIGINT.
 *   queue          It sends the leader 20 real-time signals with values, and prints their count and sum.
 *   state          It only prints what it has inherited. */
#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>

#include "test/support/scenario.h"

static volatile sig_atomic_t arrived[NSIG];
static volatile sig_atomic_t sum;
static int is_expected[NSIG];

static void count(int signal, siginfo_t* info, void* context) {
  arrived[signal]++;
  if (info->si_code == SI_QUEUE) sum += info->si_value.sival_int;
}

static void wait_for_expected(int times) {
  for (int signal = 1, waited = 0; signal < NSIG; signal++) {
    while (is_expected[signal] && arrived[signal] < times && waited++ < 2000) usleep(10000);
  }
}

static void to_group(int signal) { kill(0, signal); }
static void to_leader(int signal) { kill(getpgrp(), signal); }
static void to_each(int signal) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/children", getpgrp(), getpgrp());
  FILE* children = fopen(path, "r");
  REQUIRE(children);
  to_leader(signal);
  for (pid_t child = 0; fscanf(children, "%d", &child) == 1;) kill(child, signal);
  fclose(children);
}

static void send_all(void (*send)(int)) {
  /* SIGCONT and the stop signals cancel one another while they are pending. */
  for (int round = 0; round < 2; round++) {
    for (int signal = 1; signal < NSIG; signal++) {
      const int can_be_caught = signal != SIGKILL && signal != SIGSTOP && (signal < 32 || signal >= SIGRTMIN);
      if (!can_be_caught || (signal == SIGCONT) != round) continue;
      is_expected[signal] = 1;
      send(signal);
    }
    wait_for_expected(1);
    for (int i = 0; i < 20; i++) usleep(10000);
  }
}

static void group(void) { send_all(to_group); }
static void leader(void) { send_all(to_leader); }
static void one_by_one(void) { send_all(to_each); }

static void interrupt(void) {
  is_expected[SIGINT] = 1;
  fclose(fopen("ready", "w"));
  wait_for_expected(1);
}

static void queue(void) {
  is_expected[SIGRTMIN] = 1;
  for (int i = 1; i <= 20; i++) sigqueue(getpgrp(), SIGRTMIN, (union sigval){.sival_int = i});
  wait_for_expected(20);
  printf("sum %d\n", sum);
}

static void state(void) {
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    if (strstr(line, "SigBlk") || strstr(line, "SigIgn") || strstr(line, "SigCgt")) fputs(line, stdout);
  }
  const char* task = getenv("SLURM_TASK_PID");
  printf("first free descriptor %d, task %d\n", fileno(status), task && atoi(task) == getpid());
  exit(0);
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(state);
  const struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO | SA_RESTART};
  for (int signal = 1; signal < NSIG; signal++) sigaction(signal, &action, NULL);
  RUN_IF_NAMED(group);
  RUN_IF_NAMED(leader);
  RUN_IF_NAMED(one_by_one);
  RUN_IF_NAMED(interrupt);
  RUN_IF_NAMED(queue);
  for (int i = 0; i < 30; i++) usleep(10000); /* For one that comes twice. */
  for (int signal = 1; signal < NSIG; signal++) {
    if (arrived[signal] != is_expected[signal]) printf("signal %d arrived %d times\n", signal, arrived[signal]);
  }
  puts("counted");
}
