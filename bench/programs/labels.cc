// labels KIND COUNT: prints the nanoseconds of an empty user region, Kokkos kernel or NVTX range. Two labels alternate.
#include <hpctrace.h>
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>

template <class Round>
static void measure(long count, Round round) {
  const double start = MPI_Wtime();
  for (long i = 0; i < count; i += 2) {
    round("first");
    round("second");
  }
  std::printf("{\"ns\": %g}\n", (MPI_Wtime() - start) * 1e9 / static_cast<double>(count));
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string kind = argv[1];
  const long count = std::stol(argv[2]);
  MPI_Init(&argc, &argv);
  Kokkos::initialize();
  if (kind == "kernel") measure(count, [](const char* label) { Kokkos::parallel_for(label, 1, [](int) {}); });
  if (kind == "range") {
    measure(count, [](const char* label) {
      nvtxRangePushA(label);
      nvtxRangePop();
    });
  }
  if (kind == "region") {
    measure(count, [](const char* label) {
      hpctrace_begin(label);
      hpctrace_end(label);
    });
  }
  Kokkos::finalize();
  return MPI_Finalize();
}
