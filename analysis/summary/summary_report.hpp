// The report on a summary. It fills what a summary can give of the usual results, and leaves the rest empty.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::analysis {

// Finished or not.
bool is_summary(const fs::path& folder);

// Throws Error if the summary is damaged, or if the selection narrows the time.
Report summary_report(const fs::path& folder, const Selection& selection = {});

}  // namespace hpctrace::analysis
