/* For linking with MPICH's static library. Each rank runs one parallel region and a barrier; rank 0 prints "2 threads". */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int me, threads = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads++;
  MPI_Barrier(MPI_COMM_WORLD);
  if (me == 0) printf("%d threads\n", threads);
  return MPI_Finalize();
}
