// `hpctrace report --html`: one file that holds its data, styles and scripts.
#pragma once

#include "analysis/model/selection.hpp"
#include "analysis/report/report.hpp"

namespace hpctrace::page {

// Reads the trace once more, for the timeline. `file` may be an earlier page; anything else there is kept, and an
// Error.
void write_page(const fs::path& trace, const analysis::Report& report, const analysis::Selection& selection,
                const fs::path& file);

}  // namespace hpctrace::page
