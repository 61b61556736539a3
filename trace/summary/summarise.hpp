// Joins the totals of all processes into a summary, and gives them names.
#pragma once

#include "core/job/trace_folder.hpp"
#include "trace/summary/summary.hpp"

namespace hpctrace::summary {

// From a folder's raw data. It folds whatever the collectors have not, so the raw data of any trace will do.
Summary summarise(const TraceFolder& folder, bool runs_elsewhere);

}  // namespace hpctrace::summary
