// Puts problems, and their absence, into words.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

Finding finding_on(const Facts& facts, const Problem& problem);

// Gives the finding the problem's places, and counts its cost as covered.
void add_places(Finding& finding, const Problem& problem);

// In two digits, which is all that a prediction has.
std::string roughly(Time time);
// "all ranks", "ranks 0-3" or "rank 0 and 99 more".
std::string ranks_text(const Facts& facts, const std::vector<int>& ranks, std::optional<int> worst = std::nullopt);

// "1.20 s, summed over ranks (34% of their time)".
std::string cost_text(const Facts& facts, Time cost);

}  // namespace hpctrace::analysis::findings
