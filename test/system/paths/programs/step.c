/* A plug-in. Two are built, which differ only in the name of this function. */
#include <mpi.h>

void STEP(void) {
  int flag = 0;
  MPI_Finalized(&flag);
}
