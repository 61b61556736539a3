/* A PMPI timer that shares nothing with hpctrace. Each rank prints its time in the calls that LAMMPS makes. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double total;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define TIMED(name, parameters, arguments)    \
  int MPI_##name parameters {                 \
    const double start = now();               \
    const int result = PMPI_##name arguments; \
    total += now() - start;                   \
    return result;                            \
  }

typedef MPI_Datatype Type;

/* clang-format off */
TIMED(Send, (const void* b, int n, Type t, int to, int tag, MPI_Comm c), (b, n, t, to, tag, c))
TIMED(Recv, (void* b, int n, Type t, int from, int tag, MPI_Comm c, MPI_Status* s), (b, n, t, from, tag, c, s))
TIMED(Irecv, (void* b, int n, Type t, int from, int tag, MPI_Comm c, MPI_Request* r), (b, n, t, from, tag, c, r))
TIMED(Sendrecv, (const void* b, int n, Type t, int to, int tag, void* rb, int rn, Type rt, int from, int rtag, MPI_Comm c, MPI_Status* s), (b, n, t, to, tag, rb, rn, rt, from, rtag, c, s))
TIMED(Wait, (MPI_Request* r, MPI_Status* s), (r, s))
TIMED(Barrier, (MPI_Comm c), (c))
TIMED(Bcast, (void* b, int n, Type t, int root, MPI_Comm c), (b, n, t, root, c))
TIMED(Reduce, (const void* b, void* rb, int n, Type t, MPI_Op op, int root, MPI_Comm c), (b, rb, n, t, op, root, c))
TIMED(Allreduce, (const void* b, void* rb, int n, Type t, MPI_Op op, MPI_Comm c), (b, rb, n, t, op, c))
TIMED(Scan, (const void* b, void* rb, int n, Type t, MPI_Op op, MPI_Comm c), (b, rb, n, t, op, c))
TIMED(Cart_create, (MPI_Comm c, int n, const int* sizes, const int* periods, int reorder, MPI_Comm* made), (c, n, sizes, periods, reorder, made))
/* clang-format on */

int MPI_Finalize(void) {
  printf("seconds in MPI: %f\n", total);
  return PMPI_Finalize();
}
