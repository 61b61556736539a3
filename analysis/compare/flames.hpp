// The call trees of two sides as one.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::analysis::compare {

// If a run is a saved report, which has no tree, every function hangs from the root.
std::vector<Flame> flames_of(const Side& before, const Side& after);

// Gives a function its caller, if it has several and has changed under one.
void name_callers(const std::vector<Flame>& flames, std::vector<Change>& changes);

}  // namespace hpctrace::analysis::compare
