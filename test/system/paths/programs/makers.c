/* Each MPI function is called from an OpenMP construct of its own kind. `burn` is there to be sampled. */
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) void

static _Thread_local int answer;

FRAME burn(void) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (int i = 0; i < 200000; i++) __asm__ volatile("");
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < 100000000L);
}

FRAME in_region(void) { MPI_Comm_rank(MPI_COMM_WORLD, &answer); }
FRAME region(void) {
#pragma omp parallel num_threads(3)
  in_region();
}
FRAME first_user(void) { region(); }
FRAME second_user(void) {
  region();
  __asm__ volatile("");
}

FRAME in_inner_team(void) {
  MPI_Comm_size(MPI_COMM_WORLD, &answer);
  if (omp_get_ancestor_thread_num(1) == 1 && omp_get_thread_num() == 1) burn();
}
FRAME inner_team(void) {
#pragma omp parallel num_threads(2)
  in_inner_team();
}
FRAME outer_team(void) {
#pragma omp parallel num_threads(2)
  inner_team();
}

static atomic_int has_run;
FRAME in_task(void) {
  MPI_Initialized(&answer);
  burn();
  usleep(50000);
  has_run = 1;
}
/* It waits without running the task, so the other thread must. */
FRAME make_task(void) {
#pragma omp task
  in_task();
  while (!has_run) sched_yield();
}
FRAME in_undeferred_task(void) { MPI_Finalized(&answer); }
FRAME make_undeferred_task(void) {
#pragma omp task if (0)
  in_undeferred_task();
}
FRAME after_tasks(void) { MPI_Query_thread(&answer); }
FRAME tasks(void) {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
      make_task();
      make_undeferred_task();
    }
#pragma omp barrier
    after_tasks();
  }
}

/* 16,382 tasks, each with a chain of makers of its own. */
FRAME branch(int depth) {
  if (depth == 0) return;
#pragma omp task
  branch(depth - 1);
#pragma omp task
  branch(depth - 1);
#pragma omp taskwait
}
FRAME tree(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  branch(13);
}

int main(int argc, char** argv) {
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &answer);
  omp_set_max_active_levels(2);
  first_user();
  second_user();
  outer_team();
  tasks();
  tree();
  return MPI_Finalize();
}
