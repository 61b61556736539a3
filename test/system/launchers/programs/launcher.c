/* A stand-in for the launchers that tests cannot have, with a PMI server for MPICH.
 *   launcher NODES TASKS_ON_EACH NAME=VALUE... -- COMMAND...
 * In a value, a leading %r stands for the rank, %n for the size, %p for the task's process id and %f for its PMI
 * socket.
 *
 * Each node is a daemon on this host that behaves as slurmstepd does with proctrack/cgroup and --kill-on-bad-exit:
 * it passes signals to its tasks only, a failed task brings SIGTERM on all, an abort brings SIGKILL on everything, and
 * once its tasks have ended it kills whatever they have left. It prints how each task ended.
 * With WAITS_FOR_OUTPUT in its own environment, it waits for those instead, as Hydra does. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/scenario.h"

enum { most = 16, failure = SIGUSR2, abortion = SIGHUP };
static int nodes;
static int on_each;
static int sockets[most][2];
static pid_t daemons[most];
static sigset_t watched;

static void become_task(int rank, char** words) {
  const int pmi = dup(sockets[rank][1]);
  for (; strcmp(*words, "--") != 0; words++) {
    const char* mark = strstr(*words, "=%");
    const int number = !mark            ? 0
                       : mark[2] == 'r' ? rank
                       : mark[2] == 'n' ? nodes * on_each
                       : mark[2] == 'p' ? getpid()
                                        : pmi;
    if (mark) REQUIRE(asprintf(words, "%.*s=%d", (int)(mark - *words), *words, number) > 0);
    putenv(*words);
  }
  sigprocmask(SIG_UNBLOCK, &watched, NULL);
  execvp(words[1], words + 1);
  exit(127);
}

/* Orphans become our children, so none escapes. */
static void kill_descendants(void) {
  do {
    FILE* children = fopen("/proc/thread-self/children", "r");
    REQUIRE(children);
    for (pid_t child = 0; fscanf(children, "%d", &child) == 1;) kill(child, SIGKILL);
    fclose(children);
  } while (wait(NULL) > 0);
}

static int run_node(int node, char** words) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t tasks[most];
  for (int i = 0; i < on_each; i++) {
    if ((tasks[i] = fork()) == 0) become_task(node * on_each + i, words);
  }
  int left = on_each;
  int has_failed = 0;
  for (int signal = 0; left > 0 && (signal = sigwaitinfo(&watched, NULL)) != abortion;) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      for (int i = 0; i < on_each; i++) {
        if (tasks[i] != ended) continue;
        dprintf(1, "task %d: %s %d\n", node * on_each + i, WIFEXITED(status) ? "status" : "signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
        if (status != 0) has_failed = kill(getppid(), failure) == 0;
        tasks[i] = 0;
        left--;
      }
    }
    for (int i = 0; i < on_each; i++) {
      if (tasks[i] != 0 && (signal == SIGTERM || signal == SIGUSR1)) kill(tasks[i], signal);
    }
  }
  while (getenv("WAITS_FOR_OUTPUT") && wait(NULL) > 0) {
  }
  kill_descendants();
  return has_failed || left > 0;
}

static void signal_nodes(int signal) {
  for (int node = 0; node < nodes; node++) {
    if (daemons[node] != 0) kill(daemons[node], signal);
  }
}

static void answer(int socket, const char* line) {
  static char pairs[256][2][1100];
  static int stored;
  static int arrived;
  char key[1100];
  if (strstr(line, "cmd=init")) dprintf(socket, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0\n");
  if (strstr(line, "cmd=get_maxes")) dprintf(socket, "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024\n");
  if (strstr(line, "cmd=get_appnum")) dprintf(socket, "cmd=appnum appnum=0\n");
  if (strstr(line, "cmd=get_my_kvsname")) dprintf(socket, "cmd=my_kvsname kvsname=job%d\n", getpid());
  if (strstr(line, "cmd=get_universe_size")) dprintf(socket, "cmd=universe_size size=%d\n", nodes * on_each);
  if (strstr(line, "cmd=finalize")) dprintf(socket, "cmd=finalize_ack\n");
  if (strstr(line, "cmd=abort")) signal_nodes(abortion);
  if (sscanf(line, "cmd=put %*s key=%s value=%s", pairs[stored][0], pairs[stored][1]) == 2) {
    REQUIRE(++stored < 256);
    dprintf(socket, "cmd=put_result rc=0 msg=success\n");
  }
  if (sscanf(line, "cmd=get kvsname=%*s key=%s", key) == 1) {
    int at = 0;
    while (at < stored && strcmp(pairs[at][0], key) != 0) at++;
    dprintf(socket, "cmd=get_result rc=%d msg=none value=%s\n", at < stored ? 0 : -1,
            at < stored ? pairs[at][1] : "none");
  }
  if (strstr(line, "cmd=barrier_in") && ++arrived == nodes * on_each) {
    while (arrived > 0) dprintf(sockets[--arrived][0], "cmd=barrier_out\n");
  }
}

int main(int argc, char** argv) {
  REQUIRE(argc > 4);
  nodes = atoi(argv[1]);
  on_each = atoi(argv[2]);
  const int size = nodes * on_each;
  REQUIRE(size < most);
  const int signals[] = {SIGCHLD, SIGTERM, SIGUSR1, failure, abortion};
  for (int i = 0; i < 5; i++) sigaddset(&watched, signals[i]);
  sigprocmask(SIG_BLOCK, &watched, NULL);
  struct pollfd sources[most];
  for (int rank = 0; rank < size; rank++) {
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets[rank]) == 0);
    sources[rank] = (struct pollfd){sockets[rank][0], POLLIN, 0};
  }
  for (int node = 0; node < nodes; node++) {
    if ((daemons[node] = fork()) == 0) return run_node(node, argv + 3);
  }
  sources[size] = (struct pollfd){signalfd(-1, &watched, 0), POLLIN, 0};

  int result = 0;
  int is_ending = 0;
  for (int left = nodes; left > 0 && poll(sources, size + 1, -1) > 0;) {
    for (int rank = 0; rank < size; rank++) {
      char line[1100] = "";
      if (sources[rank].revents && read(sources[rank].fd, line, sizeof line - 1) > 0) answer(sources[rank].fd, line);
    }
    struct signalfd_siginfo received;
    if (!sources[size].revents || read(sources[size].fd, &received, sizeof received) <= 0) continue;
    const int signal = (int)received.ssi_signo;
    if (signal == failure && !is_ending++) signal_nodes(SIGTERM);
    if (signal != failure && signal != SIGCHLD) signal_nodes(signal);
    for (int node = 0, status = 0; node < nodes; node++) {
      if (daemons[node] == 0 || waitpid(daemons[node], &status, WNOHANG) <= 0) continue;
      result |= status != 0;
      daemons[node] = 0;
      left--;
    }
  }
  return result;
}
