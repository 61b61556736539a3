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

/* A league of one team, on each of 2 threads. */
static void league_in_region(void) {
#pragma omp parallel num_threads(2)
#pragma omp target teams num_teams(1)
  usleep(1);
}

/* Taskloops of 10 iterations each, in 3, 4, 10, 3 and 2 tasks. */
static void taskloops(void) {
  volatile unsigned long long top = 1ULL << 63;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskloop grainsize(3)
    for (int i = 0; i < 10; i++) work();
#pragma omp taskloop num_tasks(4) nogroup
    for (int i = 25; i > -5; i -= 3) work();
#pragma omp taskloop num_tasks(10) if (0)
    for (unsigned long long i = top + 20; i > top; i -= 2) work();
#ifdef __clang__
#pragma omp taskloop num_tasks(3)
#else
#pragma omp taskloop grainsize(strict : 4)
#endif
    for (int i = 0; i < 10; i++) work();
#pragma omp taskloop
    for (int i = 0; i < 10; i++) work();
  }
  REQUIRE(sink == 50);
}

/* 2 tasks with a detach clause. The first fulfils its own event. The second's is fulfilled by its creator, once the
 * only other thread has gone on to a third task. */
static void detached(void) {
  static int has_ended, has_gone_on;
  omp_event_handle_t first, second;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(first)
    omp_fulfill_event(first);
#pragma omp task detach(second)
    __atomic_store_n(&has_ended, 1, __ATOMIC_RELEASE);
    while (!__atomic_load_n(&has_ended, __ATOMIC_ACQUIRE)) usleep(100);
#pragma omp task
    __atomic_store_n(&has_gone_on, 1, __ATOMIC_RELEASE);
    while (!__atomic_load_n(&has_gone_on, __ATOMIC_ACQUIRE)) usleep(100);
    omp_fulfill_event(second);
  }
}

/* On 3 threads: a single of 200 ms with copyprivate, which makes a task, and a loop with 6 ordered regions. */
static void broadcast(void) {
#pragma omp parallel num_threads(3)
  {
    int value = 0;
#pragma omp single copyprivate(value)
    {
#pragma omp task
      work();
      usleep(200000);
      value = 7;
    }
    REQUIRE(value == 7);
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 6; i++) {
#pragma omp ordered
      work();
    }
  }
}

#ifdef __clang__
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
#endif

int main(int argc, char** argv) {
  RUN_IF_NAMED(dependences);
  RUN_IF_NAMED(groups);
  RUN_IF_NAMED(nested);
  RUN_IF_NAMED(league);
  RUN_IF_NAMED(sharing);
  RUN_IF_NAMED(cancellation);
  RUN_IF_NAMED(locks);
  RUN_IF_NAMED(league_in_region);
  RUN_IF_NAMED(taskloops);
  RUN_IF_NAMED(detached);
  RUN_IF_NAMED(broadcast);
#ifdef __clang__
  RUN_IF_NAMED(control);
#endif
  return 0;
}
