/* callers FOLDER. Each MPI function is reached in a way of its own. FOLDER holds the two plug-ins.
 * Without it, the program makes many calls and is killed. */
#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) void
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

static int answer;

/* With frames of one size, so that all calls have one return address and one stack pointer. */
FRAME shared(void) { MPI_Barrier(MPI_COMM_SELF); }
FRAME left(void) { shared(); }
FRAME right(void) {
  shared();
  KEEP(1);
}

/* Two frames of variable size, whose sum is the same. The smaller outer one leaves its callee's old frame as it was. */
FRAME ask_size(size_t bytes) {
  KEEP(alloca(bytes));
  MPI_Comm_size(MPI_COMM_WORLD, &answer);
}
FRAME small(size_t bytes) {
  KEEP(alloca(bytes));
  ask_size(4096 - bytes);
}
FRAME large(size_t bytes) {
  KEEP(alloca(bytes));
  ask_size(4096 - bytes);
  KEEP(1);
}

FRAME descend(int depth) {
  if (depth > 1) {
    descend(depth - 1);
  } else {
    MPI_Comm_rank(MPI_COMM_WORLD, &answer);
  }
  KEEP(depth);
}

FRAME poll_in_vain(void) { MPI_Iprobe(0, 0, MPI_COMM_SELF, &answer, MPI_STATUS_IGNORE); }

FRAME handler(int number) { MPI_Initialized(&number); }
FRAME raiser(void) { raise(SIGUSR1); }

FRAME coroutine(void) { MPI_Query_thread(&answer); }
FRAME switch_stacks(void) {
  enum { size = 1 << 18 };
  ucontext_t back, other;
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = malloc(size), .ss_size = size};
  other.uc_link = &back;
  makecontext(&other, coroutine, 0);
  swapcontext(&back, &other);
  free(other.uc_stack.ss_sp);
}

FRAME run_plugin(const char* folder, const char* name) {
  char file[4096];
  snprintf(file, sizeof file, "%s/%s.so", folder, name);
  void* plugin = dlopen(file, RTLD_NOW);
  ((void (*)(void))dlsym(plugin, name))();
  dlclose(plugin);
}

FRAME ask_parent(void) { KEEP(getppid()); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc < 2) {
    for (int round = 0; round < 50000; round++) left();
    right();
    raise(SIGKILL);
  }
  signal(SIGUSR1, handler);
  static volatile size_t sizes[] = {1024, 3072};
  static const char* volatile plugins[] = {"first_step", "other_step"};
  static volatile int rounds = 6;
  for (int round = 0; round < rounds; round++) {
    left();
    if (round % 2 == 0) right();
    small(sizes[0]);
    large(sizes[1]);
    descend(20);
    poll_in_vain();
    raiser();
    switch_stacks();
    ask_parent();
  }
  for (int round = 0; round < rounds; round++) run_plugin(argv[1], plugins[round % 2]);
  descend(2000);
  return MPI_Finalize();
}
