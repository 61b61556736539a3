// What samples must show. Built with USE_MPI, it runs its scenario between MPI_Init and MPI_Finalize.
#define _GNU_SOURCE
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <hpctrace.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>
#ifdef USE_MPI
#include <mpi.h>
#endif

#include "test/support/scenario.h"
#include "test/system/sampling/programs/cpu_time.h"

#define PLANTED __attribute__((noinline)) static

PLANTED void heavy(void) { COMPUTE(300); }
PLANTED void light(void) { COMPUTE(100); }

static void shares(void) {
  heavy();
  light();
}

static void run_on_thread(void* (*routine)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, routine, NULL);
  pthread_join(thread, NULL);
}

static sem_t may_start;

PLANTED void* started_before_mpi(void* unused) {
  sem_wait(&may_start);
  COMPUTE(100);
  return unused;
}

PLANTED int never_records(void* unused) {
  COMPUTE(100);
  return unused != NULL;
}

PLANTED void* records_late(void* unused) {
  COMPUTE(100);
  hpctrace_counter("late", 1);
  return unused;
}

// Three threads compute in turn, and only the last records an event.
static pthread_t early_thread;
static void threads(void) {
  thrd_t other;
  sem_post(&may_start);
  pthread_join(early_thread, NULL);
  thrd_create(&other, never_records, NULL);
  thrd_join(other, NULL);
  run_on_thread(records_late);
}

// glibc starts a thread of its own for this, which is the process's first.
static void hidden_thread(void) {
  char byte = 0;
  struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY), .aio_buf = &byte, .aio_nbytes = 1};
  REQUIRE(aio_read(&request) == 0);
  light();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int channel[2];

// Returns 100 ms after the main thread has fallen asleep, which it does only where it is meant to.
static void await_main_thread(void) {
  char path[64];
  char status[256] = "";
  sem_wait(&may_start);
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
  while (strstr(status, ") S ") == NULL) {
    const int file = open(path, O_RDONLY);
    REQUIRE(read(file, status, sizeof status - 1) > 0);
    close(file);
  }
  usleep(100000);
}

static void* release_each(void* unused) {
  pthread_mutex_lock(&mutex);
  REQUIRE(write(channel[1], "", 1) == 1);
  await_main_thread();
  pthread_mutex_unlock(&mutex);
  await_main_thread();
  open("fifo", O_WRONLY);
  await_main_thread();
  REQUIRE(write(channel[1], "\n", 1) == 1);
  return unused;
}

PLANTED void dozes(void) { REQUIRE(usleep(200000) == 0); }
PLANTED void takes_lock(void) { REQUIRE(pthread_mutex_lock(&mutex) == 0); }
PLANTED void opens_file(void) { REQUIRE(open("fifo", O_RDONLY) >= 0); }

// Blocks for 200 ms in a sleep, and for 100 ms each on a lock, in opening a file, and on a pipe inside stdio.
static void blocks(void) {
  pthread_t other;
  char line[8];
  REQUIRE(pipe(channel) == 0 && mkfifo("fifo", 0600) == 0);
  FILE* const stream = fdopen(channel[0], "r");
  pthread_create(&other, NULL, release_each, NULL);
  REQUIRE(read(channel[0], line, 1) == 1);
  dozes();
  sem_post(&may_start);
  takes_lock();
  sem_post(&may_start);
  opens_file();
  sem_post(&may_start);
  REQUIRE(fgets(line, sizeof line, stream) != NULL);
  pthread_join(other, NULL);
}

static void* compute_lightly(void* unused) {
  light();
  return unused;
}

// Four threads need 100 ms each of one CPU, whose number it prints. So they wait for 300 ms in all, or longer.
static void one_core(void) {
  pthread_t others[4];
  cpu_set_t one;
  const int cpu = sched_getcpu();
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  for (int i = 0; i < 4; ++i) pthread_create(&others[i], NULL, compute_lightly, NULL);
  for (int i = 0; i < 4; ++i) pthread_join(others[i], NULL);
  printf("%d", cpu);
}

// Takes 32 MiB in small pages, and reads 8 MiB and writes 16 MiB.
static void grows(void) {
  enum { mebibyte = 1 << 20 };
  const int zeros = open("/dev/zero", O_RDWR);
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  for (int i = 0; i < 32; ++i) {
    char* const block = memset(malloc(mebibyte), 1, mebibyte);
    if (i % 4 == 0) REQUIRE(read(zeros, block, mebibyte) == mebibyte);
    if (i % 2 == 0) REQUIRE(write(zeros, block, mebibyte) == mebibyte);
    __asm__ volatile("" : : "r"(block) : "memory");
    COMPUTE(8);
  }
}

static void pauses(void) {
  hpctrace_pause();
  heavy();
  dozes();
  hpctrace_resume();
  light();
}

PLANTED void sleeps_for_ever(void) { REQUIRE(sleep(1000) == 0); }

static void* kill_process(void* unused) {
  await_main_thread();
  raise(SIGKILL);
  return unused;
}

static void killed(void) {
  pthread_t other;
  pthread_create(&other, NULL, kill_process, NULL);
  light();
  sem_post(&may_start);
  sleeps_for_ever();
}

// For 100 ms, its alternate stack is too small for two signals' frames.
static void small_signal_stack(void) {
  const size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ);
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = malloc(size), .ss_size = size}, NULL) == 0);
  light();
  REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
  heavy();
}

// Runs the rest of its arguments as a container would, where perf_event_open is forbidden.
static void run_without_perf(char** command) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
  REQUIRE(execvp(command[0], command) == 0);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "without_perf") == 0) run_without_perf(argv + 2);
  sem_init(&may_start, 0, 0);
  if (strcmp(argv[1], "threads") == 0) pthread_create(&early_thread, NULL, started_before_mpi, NULL);
#ifdef USE_MPI
  MPI_Init(&argc, &argv);
#endif
  RUN_IF_NAMED(shares);
  RUN_IF_NAMED(light);
  RUN_IF_NAMED(threads);
  RUN_IF_NAMED(hidden_thread);
  RUN_IF_NAMED(blocks);
  RUN_IF_NAMED(one_core);
  RUN_IF_NAMED(grows);
  RUN_IF_NAMED(pauses);
  RUN_IF_NAMED(killed);
  RUN_IF_NAMED(small_signal_stack);
#ifdef USE_MPI
  MPI_Finalize();
#endif
}
