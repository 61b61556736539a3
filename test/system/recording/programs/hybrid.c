/* On 2 ranks. Each rank: Init_thread, Comm_rank, Finalize, and 5 steps of
 *   1 parallel region of 3 threads: a loop, an explicit barrier, a masked block with a Sendrecv of 8 B,
 *     a single that makes 4 tasks and waits for them, and a critical section on each thread;
 *   1 Allreduce.
 * Rank 0 prints "sum 330" and "done" (on stderr). The exit status is the first argument. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int step(int rank) {
  int work = 0;
  double mine = rank;
  double theirs = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp for nowait
    for (int i = 0; i < 26; i++) {
#pragma omp atomic
      work++;
    }
#pragma omp barrier
#pragma omp masked
    MPI_Sendrecv(&mine, 1, MPI_DOUBLE, 1 - rank, 7, &theirs, 1, MPI_DOUBLE, 1 - rank, 7, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
#pragma omp single
    {
      for (int i = 0; i < 4; i++) {
#pragma omp task
#pragma omp atomic
        work++;
      }
#pragma omp taskwait
    }
#pragma omp critical
    work++;
  }
  MPI_Allreduce(MPI_IN_PLACE, &work, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return work;
}

int main(int argc, char** argv) {
  int level = 0;
  int rank = 0;
  int sum = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < 5; i++) sum += step(rank);
  MPI_Finalize();
  if (rank == 0) printf("sum %d\n", sum);
  if (rank == 0) fputs("done\n", stderr);
  return argc > 1 ? atoi(argv[1]) : 0;
}
