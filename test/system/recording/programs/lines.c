/* Built at -O2. Its calls are direct, inlined, in a tail call, and in a library's tail call. */
#include <mpi.h>

int exchange(double* value);

static inline __attribute__((always_inline)) void ask_size(int* size) { MPI_Comm_size(MPI_COMM_WORLD, size); }

static __attribute__((noinline)) int meet(void) { return MPI_Barrier(MPI_COMM_WORLD); }

int main(int argc, char** argv) {
  int size = 0;
  double value = 1;
  MPI_Init(&argc, &argv);
  ask_size(&size);
  const int failed = meet() | exchange(&value);
  MPI_Finalize();
  return failed;
}
