/* A burning plate: heat diffuses over a grid, and fuel reacts where it is hot.
 *
 * Ranks own bands of rows, and threads share a band's rows. The fuel lies along the top edge of each band, and its
 * reaction takes many small steps, so equal shares of rows are unequal shares of work.
 *
 *   mpiexec -n 2 ./heat [STEPS [ROWS_PER_RANK]]
 *
 * OMP_SCHEDULE=dynamic evens the work out. */
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { columns = 256, reaction_steps = 12 };

typedef double Row[columns];

/* Rows 0 and rows + 1 are copies of the neighbours' edges. */
static void exchange_edges(Row* grid, int rows, int above, int below) {
  MPI_Request requests[4];
  MPI_Irecv(grid[0], columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(grid[rows + 1], columns, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(grid[rows], columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(grid[1], columns, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static double diffuse(Row* from, Row* to, int rows) {
  double change = 0;
#pragma omp parallel for reduction(max : change)
  for (int y = 1; y <= rows; y++) {
    for (int x = 1; x < columns - 1; x++) {
      to[y][x] = 0.25 * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
      const double step = fabs(to[y][x] - from[y][x]);
      if (step > change) change = step;
    }
  }
  return change;
}

static void react(Row* grid, int rows) {
#pragma omp parallel for schedule(runtime)
  for (int y = 1; y <= rows; y++) { /* The uneven loop. */
    if (y > (rows + 3) / 4) continue;
    for (int x = 1; x < columns - 1; x++) {
      for (int i = 0; i < reaction_steps; i++) grid[y][x] += 0.01 * exp(-1 / (1 + grid[y][x]));
    }
  }
}

int main(int argc, char** argv) {
  int level = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = argc > 1 ? atoi(argv[1]) : 200;
  const int rows = argc > 2 ? atoi(argv[2]) : 256;
  Row* grid = rows > 0 ? calloc(2 * (size_t)(rows + 2), sizeof(Row)) : NULL;
  if (grid == NULL) return MPI_Abort(MPI_COMM_WORLD, 1);
  if (getenv("OMP_SCHEDULE") == NULL) omp_set_schedule(omp_sched_static, 0);

  const double start = MPI_Wtime();
  double change = 0;
  for (int step = 0; step < steps; step++) {
    Row* from = step % 2 ? grid + rows + 2 : grid;
    Row* to = step % 2 ? grid : grid + rows + 2;
    exchange_edges(from, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
    change = diffuse(from, to, rows);
    react(to, rows);
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("%d steps in %.3f s; last change %.6f\n", steps, MPI_Wtime() - start, change);
  free(grid);
  return MPI_Finalize();
}
