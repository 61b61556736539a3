/* Looks MPI_Barrier up on the MPI library's own handle, as Python's ctypes and Julia do. 2 ranks; prints nothing.
 * Calls per rank: Init 1, Barrier 5, Finalize 1.
 * With an argument, it finds MPI_Init through libc's own dlsym, which no preloaded library can intercept. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <string.h>

int main(int argc, char** argv) {
  const struct link_map* library = _r_debug.r_map;
  while (!strstr(library->l_name, "/libmpi.so") && !strstr(library->l_name, "/libmpich.so") &&
         !strstr(library->l_name, "/libmpi_abi.so"))
    library = library->l_next;
  void* mpi = dlopen(library->l_name, RTLD_NOW);
  void* (*look_up)(void*, const char*) = dlsym;
  if (argc > 1) look_up = (void* (*)(void*, const char*))dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
  ((int (*)(int*, char***))look_up(mpi, "MPI_Init"))(&argc, &argv);
  int (*barrier)(MPI_Comm) = (int (*)(MPI_Comm))dlsym(mpi, "MPI_Barrier");
  for (int i = 0; i < 5; i++) barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
