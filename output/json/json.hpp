// The results of the analyses, for scripts.
#pragma once

#include "analysis/hang/whereabouts.hpp"
#include "analysis/report/report.hpp"

namespace hpctrace::output {

std::string report_json(const analysis::Report& report);
std::string where_json(const analysis::Whereabouts& whereabouts);

}  // namespace hpctrace::output
