/* Built at -O2, for 1 rank. Three wrappers are each called from two lines: one ends in a tail call, one is inlined, and
 * one lies behind another. `only_once` is as short, but nothing shares it. */
#include <mpi.h>

static int value;

__attribute__((noinline)) int meet(void) { return MPI_Barrier(MPI_COMM_WORLD); }

static inline __attribute__((always_inline)) void share(void) { MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); }

__attribute__((noinline)) static int sum_of(int count) {
  return 1 + MPI_Allreduce(MPI_IN_PLACE, &value, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}
__attribute__((noinline)) int sum(int count) { return 1 + sum_of(count); }

__attribute__((noinline)) static int only_once(void) { return 1 + MPI_Comm_rank(MPI_COMM_WORLD, &value); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  value += meet();    /* Barrier 1 */
  value += meet();    /* Barrier 2 */
  share();            /* Bcast 1 */
  share();            /* Bcast 2 */
  value += sum(argc); /* Allreduce 1 */
  value += sum(argc); /* Allreduce 2 */
  value += only_once();
  MPI_Finalize();
  return 0;
}
