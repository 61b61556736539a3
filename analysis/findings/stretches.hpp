#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// How many of a problem's places are given.
inline constexpr std::size_t most_places = 8;

// With the other workers: finds where each of the root's places of "code before" begins, at its costliest.
void find_beginnings(const waits::Run& run, trace::Workers& workers, std::vector<Problem>& problems);

}  // namespace hpctrace::analysis::findings
