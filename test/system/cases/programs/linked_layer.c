/* A program with a PMPI layer of its own, as a tool that is linked statically gives it. 2 ranks.
 * The layer counts the bytes that it sends, and rank 0 prints "12 bytes". Its own questions are not the program's.
 * Calls: Init 1, Comm_rank 1, Comm_dup 1, Barrier 1 and Finalize 1 per rank; Send 3 on rank 0; Recv 3 on rank 1. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int bytes;

__attribute__((noinline)) int MPI_Init(int* argc, char*** argv) {
  int size;
  return PMPI_Init(argc, argv) || PMPI_Comm_size(MPI_COMM_WORLD, &size);
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) { return PMPI_Comm_rank(comm, rank); }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) { return PMPI_Comm_dup(comm, copy); }

__attribute__((noinline)) int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  int size;
  PMPI_Type_size(type, &size);
  const int error = PMPI_Send(data, count, type, to, tag, comm);
  bytes += count * size;
  return error;
}

int MPI_Barrier(MPI_Comm comm) { return ((int (*)(MPI_Comm))dlsym(RTLD_NEXT, "PMPI_Barrier"))(comm); }
int MPI_Finalize(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "MPI_Finalize"))(); }

int main(int argc, char** argv) {
  int me, x = 0;
  MPI_Comm copy;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  for (int i = 0; i < 3; i++) {
    if (me == 0) MPI_Send(&x, 1, MPI_INT, 1, 0, copy);
    else MPI_Recv(&x, 1, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(copy);
  MPI_Finalize();
  if (me == 0) printf("%d bytes\n", bytes);
  return 0;
}
