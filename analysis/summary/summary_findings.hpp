// Findings from totals alone. They cannot follow a wait to its cause, and say only what the totals prove.
#pragma once

#include "analysis/functions/origin_sums.hpp"
#include "analysis/report/report.hpp"

namespace hpctrace::analysis {

// The rest of the report is filled. `sampled` has each rank's own code.
void add_summary_findings(Report& report, const std::map<int, OriginSums>& sampled, const Catalog& catalog);

}  // namespace hpctrace::analysis
