// Puts what all workers have matched into the leader's report.
#pragma once

#include "tools/analysis/mpi/traffic.hpp"
#include "tools/analysis/report.hpp"

namespace hpctrace::analysis {

// Communicators are numbered in the order of their first definitions.
void summarise_traffic(const Traffic& traffic, Volumes volumes, team::Team& team, Report& report);

}  // namespace hpctrace::analysis
