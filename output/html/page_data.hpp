// The data that the page's scripts read; web/types.d.ts describes it. Times are nanoseconds since the trace's start.
#pragma once

#include "analysis/report/report.hpp"
#include "output/html/embedded_json.hpp"
#include "output/html/timeline.hpp"

namespace hpctrace::output::html {

Json heading_data(const trace::Integrity& integrity, const std::string& size, const std::vector<std::string>& missing);
Json report_data(const analysis::Report& report);
// The flame graph, the functions and the call paths.
void add_function_data(const analysis::Report& report, Json& data);

Json outline_data(const Outline& outline, const trace::Catalog& catalog);
Json stretch_data(const Stretch& stretch, const trace::Catalog& catalog);
Json message_data(const Message& message);
Json instance_data(const Instance& instance);

}  // namespace hpctrace::output::html
