/* Looks MPI_Barrier up on the MPI library's own handle, as Python's ctypes and Julia do. 2 ranks; prints nothing.
 * Calls per rank: Init 1, Barrier 5, Finalize 1. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const struct link_map* library = _r_debug.r_map;
  while (!strstr(library->l_name, "/libmpi.so") && !strstr(library->l_name, "/libmpich.so") &&
         !strstr(library->l_name, "/libmpi_abi.so"))
    library = library->l_next;
  int (*barrier)(MPI_Comm) = (int (*)(MPI_Comm))dlsym(dlopen(library->l_name, RTLD_NOW), "MPI_Barrier");
  for (int i = 0; i < 5; i++) barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
