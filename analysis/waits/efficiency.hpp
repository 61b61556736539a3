// POP's multiplicative efficiencies for MPI with threads.
#pragma once

#include "analysis/model/diagnosis.hpp"

namespace hpctrace::analysis::waits {

struct ThreadShare {
  double weight = 1;  // How much of a core it stands for: less than 1 if it lived for only part of the run.
  Time useful{};
  Time outside_mpi{};  // That of its rank's first thread.
  Time total{};
};

struct Efficiencies {
  Efficiency tree;
  double load_balance = 1;
  double communication = 1;
};

Efficiencies efficiencies(std::span<const ThreadShare> threads);

}  // namespace hpctrace::analysis::waits
