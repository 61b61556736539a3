// Divides the run time of two sides into the same parts, which are known by name and not by line or address.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::analysis::compare {

Basis basis_of(const Side& before, const Side& after);

// The largest difference first.
std::vector<Change> changes_between(const Side& before, const Side& after, Basis basis);

void sort_changes(std::vector<Change>& changes);

}  // namespace hpctrace::analysis::compare
