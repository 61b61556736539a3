// Two kernels behind one template. Both threads compute 0.02 s in the first, and one thread 0.2 s in the second.
#include <mpi.h>

#include "test/system/inside/programs/burn.h"

template <class Body>
void forall(int count, Body body) {
#pragma omp parallel for schedule(static) num_threads(2)
  for (int index = 0; index < count; ++index) body(index);
}

template <class Number>
struct Solver {
  void common() const { BURN(0.02); }
  void planted() const { BURN(0.2); }
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Solver<double> solver;
  forall(2, [&](int) { solver.common(); });
  forall(2, [&](int index) { index == 1 ? solver.planted() : void(); });  // The uneven kernel.
  MPI_Finalize();
}
