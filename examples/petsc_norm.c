/* PETSc's own events as regions, through PerfStubs. Nothing here knows of hpctrace.
 *
 *   mpicc -g petsc_norm.c $(pkg-config --cflags --libs PETSc) -o petsc_norm
 *   hpctrace run -- mpiexec -n 2 ./petsc_norm -log_perfstubs */
#if __has_include(<petscvec.h>)
#include <petscvec.h>

int main(int argc, char** argv) {
  Vec vector;
  PetscReal norm;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, PETSC_DECIDE, 100, &vector));
  PetscCall(VecSetRandom(vector, NULL));
  PetscCall(VecNorm(vector, NORM_2, &norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "norm %g\n", (double)norm));
  PetscCall(VecDestroy(&vector));
  return PetscFinalize();
}
#endif
