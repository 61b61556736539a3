// Built at -O2, for 1 rank. Two kernels behind one template, a method of a class template with a function inlined in
// it, and a task. Each makes one MPI call, whose path shows its name.
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <ctime>

namespace {

int rank;

template <class Kernel>
void for_all(int size, Kernel kernel) {
#pragma omp parallel for schedule(static) num_threads(2)
  for (int i = 0; i < size; i++) kernel(i);
}

struct Scale {
  void operator()(int i) const {
    if (i == 0) MPI_Query_thread(&rank);
  }
};

inline __attribute__((always_inline)) double hot_loop(double sum) {
  // clang-format off
  for (int i = 0; i < 2000000; i++) sum = sum * 0.999 + 1; /* hot */
  // clang-format on
  return sum;
}

}  // namespace

namespace mesh {

template <class Number, int dimensions>
struct Grid {
  template <bool forward>
  __attribute__((noinline)) Number sweep(Number sum) {
    const std::clock_t start = std::clock();
    while (std::clock() - start < CLOCKS_PER_SEC / 3) sum = hot_loop(sum);
    return sum + MPI_Barrier(MPI_COMM_WORLD);
  }
};

}  // namespace mesh

__attribute__((noinline)) int step() {
  for_all(2, [](int i) { i == 0 && MPI_Comm_rank(MPI_COMM_WORLD, &rank); }); /* first */
  for_all(2, [](int i) { i == 1 && MPI_Comm_size(MPI_COMM_WORLD, &rank); }); /* second */
  for_all(2, Scale{});                                                       /* third */
  return rank;
}

__attribute__((noinline)) int own_loop() {
  int done = 0;
#pragma omp parallel num_threads(2) /* own */
#pragma omp single
#pragma omp task
  done = 1 + MPI_Is_thread_main(&rank);
  return done;
}

int main(int argc, char** argv) {
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &rank);
  step();
  own_loop();
  own_loop();
  const double sum = mesh::Grid<double, 3>().sweep<true>(argc);
  MPI_Finalize();
  return sum < 0;
}
