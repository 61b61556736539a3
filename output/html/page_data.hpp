// The data that the page's scripts read. Times are nanoseconds since the trace's start.
#pragma once

#include "output/html/embedded_json.hpp"
#include "output/html/timeline.hpp"

namespace hpctrace::output::html {

Json report_data(const analysis::Report& report);
Json timeline_data(const Timeline& timeline);

}  // namespace hpctrace::output::html
