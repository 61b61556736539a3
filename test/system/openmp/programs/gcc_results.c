/* For GCC. Each scenario prints what must be the same traced and untraced; above it stands what that is. */
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/scenario.h"

static volatile int zero;

/* "100": a dynamic loop that counts an unsigned variable down. */
static void countdown(void) {
  size_t visited = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : visited) num_threads(2)
  for (size_t row = 100 + zero; row > 0; row--) visited++;
  printf("%zu\n", visited);
}

/* "4950" */
static void scan(void) {
  static int prefix[100];
  int sum = 0;
#pragma omp parallel for reduction(inscan, + : sum) num_threads(2)
  for (int i = 0; i < 100; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    prefix[i] = sum;
  }
  printf("%d\n", prefix[99]);
}

/* "0 7": a doacross loop whose inner loop is empty, and one whose is not. */
static void doacross(void) {
  int cell[2][8] = {0};
  for (int columns = zero; columns < 2; columns++) {
#pragma omp parallel for ordered(2) num_threads(2)
    for (int r = 1; r < 8; r++)
      for (int c = 0; c < columns; c++) {
#pragma omp ordered depend(sink : r - 1, c)
        cell[columns][r] = cell[columns][r - 1] + 1;
#pragma omp ordered depend(source)
      }
  }
  printf("%d %d\n", cell[0][7], cell[1][7]);
}

__attribute__((noinline)) static int fill(void) {
  volatile char field[40 << 20];
  for (long i = sizeof field - 1; i >= 0; i -= 4096) field[i] = 1;
  return field[sizeof field - 1];
}

/* "2", under `ulimit -s 65536`, from which libgomp's workers take the size of their stacks. */
static void big_stack(void) {
  int done = 0;
#pragma omp parallel num_threads(2) reduction(+ : done)
  done += fill();
  printf("%d\n", done);
}

/* Under OMP_PROC_BIND: the processors, the default team, and the CPUs that each of two threads may run on. */
static void pinning(void) {
  cpu_set_t allowed[2];
#pragma omp parallel num_threads(2)
  sched_getaffinity(0, sizeof *allowed, &allowed[omp_get_thread_num()]);
  printf("%d %d", omp_get_num_procs(), omp_get_max_threads());
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    for (int thread = 0; thread < 2; thread++) {
      if (CPU_ISSET(cpu, &allowed[thread])) printf(" %d@%d", thread, cpu);
    }
  }
  puts("");
}

/* "4 4950 4950": libgomp finds task reductions in the data of a region and of a taskloop. */
static void task_reductions(void) {
  int in_region = 0, in_taskloop = 0, in_loop = 0;
#pragma omp parallel num_threads(4) reduction(task, + : in_region)
#pragma omp task in_reduction(+ : in_region)
  in_region++;
#pragma omp parallel num_threads(2)
  {
#pragma omp single
#pragma omp taskloop reduction(+ : in_taskloop) grainsize(7)
    for (int i = 0; i < 100; i++) in_taskloop += i;
#pragma omp for reduction(task, + : in_loop)
    for (int i = 0; i < 100; i++) {
#pragma omp task in_reduction(+ : in_loop)
      in_loop += i;
    }
  }
  printf("%d %d %d\n", in_region, in_taskloop, in_loop);
}

/* "12": tasks get their own, aligned copies, deferred or not. */
static void task_data(void) {
  int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 4; i++) {
    _Alignas(256) int array[2 + 1] = {i, i};
#pragma omp task firstprivate(array) if (i % 2)
    {
      void* volatile place = array;
      REQUIRE((uintptr_t)place % 256 == 0);
#pragma omp atomic
      sum += array[0] + array[1];
    }
  }
  printf("%d\n", sum);
}

/* "0", under OMP_CANCELLATION: the tasks that wait for one that cancels their group never run. */
static void discarded_tasks(void) {
  int ran = 0, order = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
  for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : order)
    if (i == 0) {
#pragma omp cancel taskgroup
    } else {
      ran++;
    }
  }
  printf("%d\n", ran + order);
}

/* "1 1": a forked child, where only a team of one can work, takes locks and runs tasks. */
static void forked(void) {
  int count = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  count++;
  const pid_t child = fork();
  if (child == 0) {
#pragma omp parallel num_threads(1)
#pragma omp task depend(out : count)
#pragma omp critical
    _exit(count);
  }
  int status = 0;
  waitpid(child, &status, 0);
  printf("%d %d\n", count, WEXITSTATUS(status));
}

static void* lead_a_team(void* count) {
#pragma omp parallel num_threads(2)
#pragma omp atomic
  ++*(int*)count;
  pthread_exit(NULL);
}

/* "8": teams come and go with the threads that lead them. */
static void own_threads(void) {
  int count = 0;
  for (int i = 0; i < 4; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, lead_a_team, &count);
    pthread_join(thread, NULL);
  }
  printf("%d\n", count);
}

void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_end(void);
void old_init(void* lock), old_set(void* lock), old_unset(void* lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0");
__asm__(".symver old_set, omp_set_nest_lock@OMP_1.0");
__asm__(".symver old_unset, omp_unset_nest_lock@OMP_1.0");

static struct {
  int lock[2], count, neighbour;
} old = {.neighbour = 7};

static void old_body(void* unused) {
  for (int i = 0; i < 2; i++) old_set(old.lock);
  old.count++;
  for (int i = 0; i < 2; i++) old_unset(old.lock);
}

/* "3 7": what GCC 4.2 emitted. Its nest lock has half the size of today's, which is used beside it. */
static void old_abi(void) {
  omp_nest_lock_t modern;
  omp_init_nest_lock(&modern);
  omp_set_nest_lock(&modern);
  old_init(old.lock);
  GOMP_parallel_start(old_body, NULL, 3);
  old_body(NULL);
  GOMP_parallel_end();
  omp_unset_nest_lock(&modern);
  printf("%d %d\n", old.count, old.neighbour);
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(countdown);
  RUN_IF_NAMED(scan);
  RUN_IF_NAMED(doacross);
  RUN_IF_NAMED(big_stack);
  RUN_IF_NAMED(pinning);
  RUN_IF_NAMED(task_reductions);
  RUN_IF_NAMED(task_data);
  RUN_IF_NAMED(discarded_tasks);
  RUN_IF_NAMED(forked);
  RUN_IF_NAMED(own_threads);
  RUN_IF_NAMED(old_abi);
  return 0;
}
