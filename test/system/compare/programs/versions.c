/* versions [STEPS [MILLISECONDS [killed]]]. A step takes 5 ms in `assemble` and, by default, 5 ms in `solve`.
 * With -DNEW, every line and address has moved. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

#include "burn.h"

#ifdef NEW
#line 500
void added(void) { BURN(1) }
#endif

__attribute__((noinline)) static void assemble(void) { BURN(5) }

__attribute__((noinline)) static void solve(double milliseconds) { BURN(milliseconds) }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int left = argc > 1 ? atoi(argv[1]) : 20; left > 0; left--) {
    assemble();
    solve(argc > 2 ? atof(argv[2]) : 5);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (argc > 3) raise(SIGKILL);
  return MPI_Finalize();
}
