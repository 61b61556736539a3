/* No MPI. Above each scenario stands what it does. */
#include <omp.h>
#include <unistd.h>

#include "test/support/scenario.h"

static int sink;
static void work(void) { __atomic_fetch_add(&sink, 1, __ATOMIC_RELAXED); }

/* A chain of 3 tasks over one variable, so 2 edges; then a taskwait with a dependence. The first task lasts until
 * all are made. */
static void dependences(void) {
  int value = 0;
  static int all_made;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : value)
    while (!__atomic_load_n(&all_made, __ATOMIC_ACQUIRE)) usleep(100);
#pragma omp task depend(inout : value)
    value++;
#pragma omp task depend(in : value)
    work();
    __atomic_store_n(&all_made, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
#pragma omp taskwait depend(in : value)
  }
}

/* A taskloop of 5 tasks in its own taskgroup, and a taskgroup with 1 task. */
static void groups(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskloop num_tasks(5)
    for (int i = 0; i < 50; i++) work();
#pragma omp taskgroup
    {
#pragma omp task
      work();
    }
  }
}

/* 1 region of 2 threads, each of which starts one of 3: 3 regions, 8 implicit tasks, 6 threads. */
static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
  usleep(100000);
}

/* A league of 2 teams, each with 1 parallel region of 2 threads, twice. Then a region of 2 threads on its own. */
static void league(void) {
#pragma omp teams num_teams(2) thread_limit(2)
  for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(2)
    work();
  }
#pragma omp parallel num_threads(2)
  work();
}

/* On 6 threads: a dynamic loop of 12 chunks with a reduction, 2 sections, and a flush. */
static void sharing(void) {
  int sum = 0;
#pragma omp parallel num_threads(6)
  {
#pragma omp for schedule(monotonic : dynamic, 2) reduction(+ : sum)
    for (int i = 0; i < 24; i++) sum += i;
#pragma omp sections
    {
#pragma omp section
      work();
#pragma omp section
      work();
    }
#pragma omp flush
  }
  REQUIRE(sum == 276);
}

/* Needs OMP_CANCELLATION. Thread 0 cancels its region of 2 threads. */
static void cancellation(void) {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
    }
#pragma omp barrier
    work();
  }
}

/* A lock: set, a failed test, unset, a test that succeeds, unset. A nest lock: set twice, tested, unset 3 times. */
static void locks(void) {
  omp_lock_t lock;
  omp_nest_lock_t nest;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest);
  omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) REQUIRE(!omp_test_lock(&lock));
  omp_unset_lock(&lock);
  REQUIRE(omp_test_lock(&lock));
  omp_unset_lock(&lock);
  omp_set_nest_lock(&nest);
  omp_set_nest_lock(&nest);
  REQUIRE(omp_test_nest_lock(&nest) == 3);
  for (int i = 0; i < 3; i++) omp_unset_nest_lock(&nest);
  omp_destroy_lock(&lock);
  omp_destroy_nest_lock(&nest);
}

/* 4 regions. Recording is paused during the second, and ended before the fourth. */
static void control(void) {
  const omp_control_tool_t after[] = {omp_control_tool_pause, omp_control_tool_start, omp_control_tool_end,
                                      omp_control_tool_start};
  for (int i = 0; i < 4; i++) {
#pragma omp parallel num_threads(2 + i)
    work();
    omp_control_tool(after[i], 0, NULL);
  }
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(dependences);
  RUN_IF_NAMED(groups);
  RUN_IF_NAMED(nested);
  RUN_IF_NAMED(league);
  RUN_IF_NAMED(sharing);
  RUN_IF_NAMED(cancellation);
  RUN_IF_NAMED(locks);
  RUN_IF_NAMED(control);
  return 0;
}
