// The data that the page's scripts read. Times are nanoseconds since the trace's start.
#pragma once

#include "output/html/embedded_json.hpp"
#include "output/html/timeline.hpp"

namespace hpctrace::page {

Json report_data(const analysis::Report& report, const analysis::Selection& selection);
Json timeline_data(const Timeline& timeline);

}  // namespace hpctrace::page
