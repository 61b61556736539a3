// Chooses what is worth saying, and in which order.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// Fills in all of the result but its whereabouts, which it reads. `others` are findings from elsewhere.
void rank_findings(const Facts& facts, const std::vector<Problem>& problems, std::vector<Finding> others,
                   Findings& result);

// Those that follow from samples alone.
std::vector<Finding> rank_sampled(const Facts& facts);

}  // namespace hpctrace::analysis::findings
