// Linked into each program here. At exit, it writes what a tracer must leave as it was to the file $PROBE.
#define _GNU_SOURCE
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int watched[] = {SIGCHLD, SIGPIPE, SIGXFSZ, SIGURG, SIGUSR1, SIGUSR2, SIGPROF};
static volatile sig_atomic_t arrived[NSIG];
static pid_t first_process;

static void count(int number) { ++arrived[number]; }

__attribute__((constructor)) static void start(void) {
  first_process = getpid();
  const struct sigaction counting = {.sa_handler = count, .sa_flags = SA_RESTART};
  for (size_t i = 0; i < sizeof watched / sizeof *watched; ++i) sigaction(watched[i], &counting, NULL);
}

static void copy_lines(const char* path, const char* key, FILE* out) {
  char line[256];
  FILE* in = fopen(path, "r");
  while (in != NULL && fgets(line, sizeof line, in) != NULL) {
    if (strncmp(line, key, strlen(key)) == 0) fputs(line, out);
  }
  if (in != NULL) fclose(in);
}

// The lines of all threads and ranks are to be sorted.
__attribute__((destructor)) static void end(void) {
  const char* name = getenv("PROBE");
  FILE* out = name != NULL && getpid() == first_process ? fopen(name, "a") : NULL;
  if (out == NULL) return;
  copy_lines("/proc/self/status", "Threads:", out);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
      fprintf(out, "signal %d is ignored\n", number);
  }
  copy_lines("/proc/self/status", "SigBlk:", out);
  DIR* threads = opendir("/proc/self/task");
  for (struct dirent* thread; threads != NULL && (thread = readdir(threads)) != NULL;) {
    char path[300];
    snprintf(path, sizeof path, "/proc/self/task/%s/status", thread->d_name);
    if (thread->d_name[0] != '.') copy_lines(path, "Cpus_allowed_list:", out);
  }
  if (threads != NULL) closedir(threads);
  // The kernel may merge two of these into one.
  if (arrived[SIGCHLD] > 1) arrived[SIGCHLD] = 1;
  for (int number = 1; number < NSIG; ++number) {
    if (arrived[number] != 0) fprintf(out, "signal %d arrived %d times\n", number, arrived[number]);
  }
  fclose(out);
}
