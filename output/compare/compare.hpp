// A comparison for people, for scripts and as a web page.
#pragma once

#include "analysis/compare/comparison.hpp"

namespace hpctrace::output {

// What all three open with, a sentence each.
std::vector<std::string> verdict_of(const analysis::compare::Comparison& comparison);
// With a digit more than the report has in long times, as differences are small.
std::string compared_time(double seconds);
// "spin, called by solve".
std::string change_text(const analysis::compare::Change& change);

std::string comparison_text(const analysis::compare::Comparison& comparison, bool has_all_rows);
std::string comparison_json(const analysis::compare::Comparison& comparison);
std::string comparison_page(const analysis::compare::Comparison& comparison);

}  // namespace hpctrace::output
