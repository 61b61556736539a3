// Chooses what is worth saying, and in which order.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// Fills in all of the result but its whereabouts, which it reads.
void rank_findings(const Facts& facts, const std::vector<Problem>& problems, Findings& result);

}  // namespace hpctrace::analysis::findings
