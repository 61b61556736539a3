// The results of the analyses, for people and for scripts.
#pragma once

#include "tools/analysis/hang/whereabouts.hpp"

namespace hpctrace::views {

enum class Length : bool { about_a_screen, all_rows };

std::string report_text(const analysis::Report& report, Length length);
std::string report_json(const analysis::Report& report);

std::string where_text(const analysis::Whereabouts& whereabouts);
std::string where_json(const analysis::Whereabouts& whereabouts);

}  // namespace hpctrace::views
