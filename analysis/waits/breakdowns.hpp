// Adds to a diagnosis the functions behind its rows.
#pragma once

#include "analysis/waits/function_excess.hpp"

namespace hpctrace::analysis::waits {

// With the other workers. Only the root has a diagnosis and sums.
void add_breakdowns(Diagnosis& diagnosis, const Activities& activities, const Catalog& catalog,
                    const FunctionExcess& excess, const SumsByActivity& selected, const SumsByActivity& on_path);

}  // namespace hpctrace::analysis::waits
