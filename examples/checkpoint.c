/* Each rank's threads compress its field, block by block. The trace shows the program's own regions, a counter, MPI,
 * OpenMP and zlib on one timeline.
 *
 *   mpicc -g -O2 -fopenmp checkpoint.c $(pkg-config --cflags --libs hpctrace) -lz -o checkpoint
 *   hpctrace wrap zlib.h --name zlib --match 'compress*' --out destLen -o zlib.so
 *   hpctrace run --plugin zlib.so -- mpiexec -n 2 ./checkpoint */
#include <hpctrace.h>
#include <mpi.h>
#include <stdio.h>
#include <zlib.h>

enum { steps = 3, blocks = 4, cells = 16384 };

static int field[blocks][cells];

static unsigned long pack(const int* block) {
  Bytef packed[2 * sizeof field[0]];
  uLongf size = sizeof packed;
  hpctrace_begin("pack");
  if (compress2(packed, &size, (const Bytef*)block, sizeof field[0], Z_BEST_SPEED) != Z_OK)
    MPI_Abort(MPI_COMM_WORLD, 1);
  hpctrace_end("pack");
  return size;
}

/* Returns the size over all ranks. */
static unsigned long checkpoint(void) {
  unsigned long own = 0;
  unsigned long all = 0;
  hpctrace_begin("checkpoint");
#pragma omp parallel for schedule(static) reduction(+ : own)
  for (int block = 0; block < blocks; ++block) own += pack(field[block]);
  hpctrace_counter("packed bytes", (double)own);
  MPI_Allreduce(&own, &all, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
  hpctrace_end("checkpoint");
  return all;
}

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  hpctrace_metadata("zlib", ZLIB_VERSION);

  unsigned long total = 0;
  for (int step = 1; step <= steps; ++step) {
    for (int block = 0; block < blocks; ++block) {
      for (int cell = 0; cell < cells; ++cell) field[block][cell] += cell * (rank + block + 1) % (97 * step);
    }
    total += checkpoint();
  }
  if (rank == 0) printf("packed %lu bytes\n", total);
  return MPI_Finalize();
}
