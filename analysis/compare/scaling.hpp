// POP's table of efficiencies over the sizes of a job.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::analysis::compare {

// The sides are in order of size. `changes` lead from the first to the last.
Scaling scaling_of(const std::vector<Side>& sides, std::optional<Scaling::Kind> kind, std::vector<Change> changes);

}  // namespace hpctrace::analysis::compare
