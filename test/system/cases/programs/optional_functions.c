/* Asks in every way which MPI functions there are, from a constructor, and prints one line of 0 and 1 for each.
 * It calls none. Built as a program or as a library, with or without MPI. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

/* Every MPI has the first, only MPI 4 the second, and only MPI 5 the third. The last is in the Fortran library. */
#define FUNCTIONS(X) X(MPI_Initialized) X(MPI_Allreduce_c) X(MPI_Abi_get_version) X(mpi_barrier_)

#define DECLARE(name) \
  __attribute__((weak)) void name(void); \
  static void (*volatile stored_##name)(void) = name;
FUNCTIONS(DECLARE)

static void ask(const char* name, int weak, int stored) {
  printf("%s: weak %d %d, look-up", name, weak, stored);
  void* handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY)};
  for (int i = 0; i < 3; i++) {
    dlerror();
    const int found = dlsym(handles[i], name) != NULL;
    printf(" %d", found);
    if (found == (dlerror() != NULL)) printf(" (dlerror disagrees)");
  }
  printf(", versioned %d\n", dlvsym(RTLD_DEFAULT, name, "V1") != NULL);
}

__attribute__((constructor)) static void ask_all(void) {
#define ASK(name) ask(#name, (name) != NULL, stored_##name != NULL);
  FUNCTIONS(ASK)
}

int main(void) { return 0; }
