// The results of the analyses, for people.
#pragma once

#include "analysis/hang/whereabouts.hpp"
#include "analysis/report/report.hpp"

namespace hpctrace::output {

enum class Length : bool { about_a_screen, all_rows };

std::string report_text(const analysis::Report& report, Length length);

std::string where_text(const analysis::Whereabouts& whereabouts);

}  // namespace hpctrace::output
