// POP's multiplicative efficiencies for MPI with threads.
#pragma once

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

struct ThreadShare {
  double weight = 1;  // How much of a core it stands for: less than 1 if it lived for only part of the run.
  Time useful{};
  Time outside_mpi{};  // That of its rank's first thread.
  Time total{};        // Without the next.
  Time unrecorded{};
  Time device_wait{};
};

struct Efficiencies {
  Efficiency tree;
  std::optional<double> load_balance;
  std::optional<double> communication;
};

// Whether gaps hide much of the time in which other threads are seen. The threads cannot be compared then.
bool has_uneven_gaps(std::span<const ThreadShare> threads);

Efficiencies efficiencies(std::span<const ThreadShare> threads, Unseen unseen);

}  // namespace hpctrace::analysis::waits
