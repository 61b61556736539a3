#include "analysis/waits/efficiency.hpp"

#include <algorithm>

namespace hpctrace::analysis::waits {
namespace {

using Value = std::optional<double>;

Value ratio(Value part, Value whole) { return part && whole > 0 ? Value(*part / *whole) : std::nullopt; }

// Without any useful time there is no balance to speak of, and the product is still 0.
Value product(Value balance, Value communication) {
  return communication == 0         ? communication
         : balance && communication ? Value(*balance * *communication)
                                    : std::nullopt;
}

Efficiency level(const std::string& key, const std::string& label, Value balance, Value communication) {
  return {key + "_parallel",
          label + " parallel efficiency",
          product(balance, communication),
          {{key + "_load_balance", label + " load balance", balance, {}},
           {key + "_communication", label + " communication", communication, {}}}};
}

}  // namespace

bool has_uneven_gaps(std::span<const ThreadShare> threads) {
  Time runtime{};
  for (const ThreadShare& thread : threads) runtime = std::max(runtime, thread.total);
  double recorded = 0;
  double hidden = 0;
  for (const ThreadShare& thread : threads) {
    recorded += trace::to_seconds(thread.total);
    hidden += trace::to_seconds(std::min(thread.unrecorded, runtime - thread.total));
  }
  return hidden > 0.05 * recorded;
}

Efficiencies efficiencies(std::span<const ThreadShare> threads, Unseen unseen) {
  double cores = 0;
  double runtime = 0;
  double useful = 0;
  double most_useful = 0;
  double served = 0;  // Useful, or waiting for a device.
  double most_served = 0;
  double outside = 0;
  double most_outside = 0;
  for (const ThreadShare& thread : threads) {
    cores += thread.weight;
    runtime = std::max(runtime, trace::to_seconds(thread.total));
    useful += trace::to_seconds(thread.useful);
    most_useful = std::max(most_useful, trace::to_seconds(thread.useful));
    served += trace::to_seconds(thread.useful + thread.device_wait);
    most_served = std::max(most_served, trace::to_seconds(thread.useful + thread.device_wait));
    outside += thread.weight * trace::to_seconds(thread.outside_mpi);
    most_outside = std::max(most_outside, trace::to_seconds(thread.outside_mpi));
  }
  const bool knows_all = !unseen.mpi && !unseen.openmp;
  const Value balance = knows_all ? ratio(useful, cores * most_useful) : std::nullopt;
  const Value communication = knows_all ? ratio(most_useful, runtime) : std::nullopt;
  const Value mpi_balance = !unseen.mpi ? ratio(outside, cores * most_outside) : std::nullopt;
  const Value mpi_communication = !unseen.mpi ? ratio(most_outside, runtime) : std::nullopt;
  const Value host_balance = knows_all ? ratio(served, cores * most_served) : std::nullopt;
  const Value host_communication = knows_all ? ratio(most_served, runtime) : std::nullopt;
  Efficiency tree{
      "parallel",
      "Parallel efficiency",
      product(balance, communication),
      {level("mpi", "MPI", mpi_balance, mpi_communication),
       level("omp", "OpenMP", ratio(host_balance, mpi_balance), ratio(host_communication, mpi_communication))}};
  if (served > useful)
    tree.factors.push_back(
        level("device", "Offload", ratio(balance, host_balance), ratio(communication, host_communication)));
  return {tree, balance, communication};
}

}  // namespace hpctrace::analysis::waits
