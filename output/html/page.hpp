// The report's web page: one file with its styles and scripts.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output::html {

// Reads `trace`, the one that the report is of, for the timeline.
std::string page(const analysis::Report& report, trace::Trace& trace);
// Without a timeline, for a summary.
std::string page(const analysis::Report& report);
// Without any data. It asks the server that it came from.
std::string served_page();

// Whether a file's content is a page that we wrote.
bool is_page(std::string_view content);

}  // namespace hpctrace::output::html
