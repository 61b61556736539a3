// Puts problems, and their absence, into words.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

Finding finding_on(const Facts& facts, const Problem& problem);

// "1.20 s, summed over ranks (34% of their time)".
std::string cost_text(const Facts& facts, Time cost);

}  // namespace hpctrace::analysis::findings
