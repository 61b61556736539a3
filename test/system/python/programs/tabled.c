/* On 2 ranks. In the region "=1+1", rank 0 sends rank 1 40,000 messages of 8 B with tag 5, and gives the counter
 * '-"odd", é' the value -0.5. Then each rank uses 0.3 s of CPU time in `burn`, called by `main`, and joins a barrier.
 */
#include <hpctrace.h>
#include <mpi.h>
#include <time.h>

__attribute__((noinline)) static void burn(void) {
  const clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10;
  while (clock() < end) {
    for (volatile int i = 0; i < 1000000; i++) continue;
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  static double values[40000];
  static MPI_Request requests[40000];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  hpctrace_push("=1+1");
  for (int i = 0; i < 40000; i++) {
    if (rank == 0) MPI_Isend(&values[i], 1, MPI_DOUBLE, 1, 5, MPI_COMM_WORLD, &requests[i]); /* sends */
    if (rank == 1) MPI_Recv(&values[i], 1, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < 40000 && rank == 0; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  if (rank == 0) hpctrace_counter("-\"odd\", é", -0.5);
  hpctrace_pop();
  burn();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
