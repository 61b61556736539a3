/* solver. A fixed amount of work, so that its time follows the machine's speed.
 * With -DSLOWER, `relax` has a fifth more to do, and every line and address has moved. */
#include <mpi.h>

#ifdef SLOWER
#line 300
enum { sweeps = 60 };
double added(double x) { return 2 * x; }
#else
enum { sweeps = 50 };
#endif

enum { points = 1 << 16 };
static double grid[points];

__attribute__((noinline)) static void relax(void) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (int i = 1; i < points - 1; i++) grid[i] = 0.5 * (grid[i - 1] + grid[i + 1]) + 1;
  }
}

__attribute__((noinline)) static double residual(void) {
  double sum = 0;
  for (int sweep = 0; sweep < 50; sweep++) {
    for (int i = 0; i < points; i++) sum += grid[i];
  }
  return sum;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int step = 0; step < 80; step++) {
    relax();
    double sum = residual();
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
