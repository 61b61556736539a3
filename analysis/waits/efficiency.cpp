#include "analysis/waits/efficiency.hpp"

#include <algorithm>

namespace hpctrace::analysis::waits {
namespace {

// Where there is no time, none is lost.
double ratio(double part, double whole) { return whole > 0 ? part / whole : 1; }

Efficiency level(const std::string& key, const std::string& label, double balance, double communication) {
  return {key + "_parallel",
          label + " parallel efficiency",
          balance * communication,
          {{key + "_load_balance", label + " load balance", balance, {}},
           {key + "_communication", label + " communication", communication, {}}}};
}

}  // namespace

Efficiencies efficiencies(std::span<const ThreadShare> threads) {
  double cores = 0;
  double runtime = 0;
  double useful = 0;
  double most_useful = 0;
  double outside = 0;
  double most_outside = 0;
  for (const ThreadShare& thread : threads) {
    cores += thread.weight;
    runtime = std::max(runtime, trace::to_seconds(thread.total));
    useful += trace::to_seconds(thread.useful);
    most_useful = std::max(most_useful, trace::to_seconds(thread.useful));
    outside += thread.weight * trace::to_seconds(thread.outside_mpi);
    most_outside = std::max(most_outside, trace::to_seconds(thread.outside_mpi));
  }
  const double balance = ratio(useful, cores * most_useful);
  const double communication = ratio(most_useful, runtime);
  const double mpi_balance = ratio(outside, cores * most_outside);
  const double mpi_communication = ratio(most_outside, runtime);
  return {{"parallel",
           "Parallel efficiency",
           balance * communication,
           {level("mpi", "MPI", mpi_balance, mpi_communication),
            level("omp", "OpenMP", ratio(balance, mpi_balance), ratio(communication, mpi_communication))}},
          balance,
          communication};
}

}  // namespace hpctrace::analysis::waits
