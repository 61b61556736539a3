/* Each rank fires one lttng-ust event of its own, whose text is its rank. */
#include <lttng/tracef.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  lttng_ust_tracef("%d", rank);
  return MPI_Finalize();
}
