#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::analysis {

// What a user should know first, from the rest of the report's diagnosis.
std::vector<Finding> findings_of(const Report& report);

}  // namespace hpctrace::analysis
