// The tables that come from samples and call paths. Each is empty for a trace without them.
#pragma once

#include "output/text/table.hpp"
#include "output/text/text.hpp"

namespace hpctrace::output {

// "solve 71%, pack 12%", as shares of `whole`; or why none is named.
std::string functions_cell(const analysis::Report& report, const analysis::Breakdown& breakdown, trace::Time whole);

// Summed over ranks.
Table function_table(const analysis::Report& report);
// Hot lines, call paths, and what the node did to each thread and rank.
std::string sample_details(const analysis::Report& report);
// A summary's course over time.
Table course_table(const analysis::SummaryExtras& summary);

}  // namespace hpctrace::output
