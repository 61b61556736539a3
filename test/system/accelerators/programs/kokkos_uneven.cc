// Two ranks and 10 steps. In each, "even" takes 10 ms on both, and "uneven" 20 ms more on rank 1: rank 0 waits 0.2 s.
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>

static void spin(int milliseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(argc, argv);
  double sum = 0;
  {
    Kokkos::View<double*> field("field", 1000);
    Kokkos::View<double*> saved("saved", 1000);
    for (int step = 0; step < 10; ++step) {
      Kokkos::Profiling::pushRegion("step");
      Kokkos::parallel_for("even", 1, [=](int) { spin(10); });
      Kokkos::parallel_for("uneven", 1, [=](int) { spin(1 + 20 * rank); });
      Kokkos::parallel_reduce("norm", 1000, [=](int i, double& part) { part += ++field(i); }, sum);
      Kokkos::deep_copy(saved, field);
      MPI_Barrier(MPI_COMM_WORLD);
      Kokkos::Profiling::popRegion();
    }
  }
  if (rank == 0) std::printf("%g\n", sum);
  Kokkos::finalize();
  MPI_Finalize();
}
