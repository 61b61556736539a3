// What else differs between the runs, and what the comparison cannot see.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::analysis::compare {

// Fills in the warnings and the notes, once all else is known.
void add_caveats(Comparison& comparison);

}  // namespace hpctrace::analysis::compare
