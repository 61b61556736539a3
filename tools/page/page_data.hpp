// The data that the page's scripts read. Times are nanoseconds since the trace's start.
#pragma once

#include "tools/page/embedded_json.hpp"
#include "tools/page/timeline.hpp"

namespace hpctrace::page {

Json report_data(const analysis::Report& report, const analysis::Selection& selection);
Json timeline_data(const Timeline& timeline);

}  // namespace hpctrace::page
