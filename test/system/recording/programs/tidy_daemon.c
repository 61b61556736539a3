/* Does what a tracer's hidden threads, children and descriptors would upset. Exit status 0 if nothing is amiss.
 * It calls MPI_Initialized 3 times, and needs no launcher. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int handled_signals(void) {
  int count = 0;
  for (int signal = 1; signal < 32; signal++) {
    struct sigaction action;
    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL) count++;
  }
  return count;
}

int main(void) {
  int flag = 0;
  const int handlers = handled_signals();
  errno = EDOM;
  MPI_Initialized(&flag);
  if (errno != EDOM) return 1;
  if (wait(NULL) != -1 || errno != ECHILD) return 2;
  if (handled_signals() != handlers) return 3;

  int status = -1;
  const pid_t child = fork();
  if (child == 0) exit(0);
  if (waitpid(child, &status, 0) != child || status != 0) return 4;

  for (int fd = 3; fd < 256; fd++) close(fd);
  int files[16];
  for (int i = 0; i < 16; i++) files[i] = open("own_file", O_WRONLY | O_CREAT | O_APPEND, 0600);
  MPI_Initialized(&flag);
  usleep(100000);
  MPI_Initialized(&flag);
  struct stat file;
  return fstat(files[0], &file) == 0 && file.st_size == 0 ? 0 : 5;
}
