/* The C stubs, in a program with neither MPI nor OpenMP. */
#include <errno.h>
#include <hpctrace.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/scenario.h"

/* timers.cc and timers.f90 make the same calls. */
static void every_call(void) {
  errno = EDOM;
  hpctrace_metadata("mesh", "coarse");
  hpctrace_name_thread("driver");
  hpctrace_begin("outer");
  for (int i = 0; i < 3; ++i) {
    hpctrace_push("inner");
    hpctrace_counter("residual", 0.5 * i);
    hpctrace_pop();
  }
  hpctrace_end("outer");
  hpctrace_pause();
  hpctrace_begin("unseen");
  hpctrace_end("unseen");
  hpctrace_resume();
  hpctrace_begin("last");
  hpctrace_end("last");
  hpctrace_flush();
  REQUIRE(errno == EDOM);
}

static void* work(void* name) {
  hpctrace_register_thread();
  hpctrace_name_thread(name);
  for (int i = 0; i < 100; ++i) {
    hpctrace_begin("shared");
    hpctrace_end("shared");
  }
  hpctrace_begin("left open");
  return NULL;
}

static void threads(void) {
  char* names[] = {"one", "two", "three"};
  pthread_t workers[3];
  for (int i = 0; i < 3; ++i) pthread_create(&workers[i], NULL, work, names[i]);
  for (int i = 0; i < 3; ++i) pthread_join(workers[i], NULL);
  hpctrace_begin("left open");
  if (fork() == 0) {
    hpctrace_begin("in the child");
    exit(0);
  }
  wait(NULL);
}

static void reused_buffer(void) {
  char name[16];
  for (int i = 0; i < 3; ++i) {
    sprintf(name, "level %d", i);
    hpctrace_begin(name);
  }
  for (int i = 2; i >= 0; --i) {
    sprintf(name, "level %d", i);
    hpctrace_end(name);
  }
}

static void end_without_begin(void) {
  hpctrace_begin("a");
  for (int i = 0; i < 5; ++i) hpctrace_end("never begun");
  hpctrace_begin("b");
  hpctrace_end("b");
  hpctrace_end("a");
  hpctrace_pop();
}

static void overlap(void) {
  for (int i = 0; i < 2; ++i) {
    hpctrace_begin("a");
    hpctrace_begin("b");
    hpctrace_end("a");
    hpctrace_end("b");
  }
}

static void null_name(void) {
  hpctrace_begin(NULL);
  hpctrace_counter(NULL, 1);
  hpctrace_metadata(NULL, NULL);
  hpctrace_name_thread(NULL);
  hpctrace_end(NULL);
}

static void huge_name(void) {
  static char name[1 << 20];
  memset(name, 'x', sizeof name - 1);
  name[0] = (char)0xff;
  for (int i = 0; i < 2; ++i) {
    hpctrace_begin(name);
    hpctrace_end(name);
  }
}

static void endless_nesting(void) {
  for (int i = 0; i < 10000; ++i) hpctrace_begin("again");
}

static void many_names(void) {
  char name[16];
  for (int i = 0; i < 2000000; ++i) {
    sprintf(name, "%d", i);
    hpctrace_begin(name);
    hpctrace_end(name);
  }
}

static void host(void) {
  REQUIRE(!hpctrace_set_option("mode", "sideways"));
  REQUIRE(hpctrace_set_option("output", "chosen"));
  REQUIRE(hpctrace_init());
  REQUIRE(!hpctrace_set_option("output", "late"));
  REQUIRE(hpctrace_init());
  hpctrace_finalize();
  hpctrace_begin("hosted");
  hpctrace_finalize();
  REQUIRE(access("chosen/ctf/metadata", R_OK) == 0);
  hpctrace_begin("too late");
}

static void killed(void) {
  hpctrace_begin("fatal");
  raise(SIGKILL);
}

int main(int argc, char** argv) {
  if (argc == 1) every_call();
  RUN_IF_NAMED(threads);
  RUN_IF_NAMED(reused_buffer);
  RUN_IF_NAMED(end_without_begin);
  RUN_IF_NAMED(overlap);
  RUN_IF_NAMED(null_name);
  RUN_IF_NAMED(huge_name);
  RUN_IF_NAMED(endless_nesting);
  RUN_IF_NAMED(many_names);
  RUN_IF_NAMED(host);
  RUN_IF_NAMED(killed);
  puts("done");
  return 0;
}
