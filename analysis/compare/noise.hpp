// How much of a difference in run time may be chance.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::analysis::compare {

// In seconds.
double noise_between(const Side& before, const Side& after);

}  // namespace hpctrace::analysis::compare
