// Puts what all workers have matched into the leader's report.
#pragma once

#include "analysis/report/report.hpp"
#include "trace/matching/traffic.hpp"

namespace hpctrace::analysis {

// Communicators are numbered in the order of their first definitions.
void summarise_traffic(const Traffic& traffic, Volumes volumes, trace::Workers& workers, Report& report);

}  // namespace hpctrace::analysis
