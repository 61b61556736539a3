// `hpctrace report --html`: one file that holds its data, styles and scripts.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output::html {

// Reads `trace`, the one that the report is of, for the timeline.
std::string page(const analysis::Report& report, trace::Trace& trace);

// Whether a file's content is a page that we wrote.
bool is_page(std::string_view content);

}  // namespace hpctrace::output::html
