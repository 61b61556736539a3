// Tells the threads that do the job's work from those that only accompany it. docs/reports.md has the rules.
#pragma once

#include "analysis/waits/process.hpp"

namespace hpctrace::analysis::waits {

// For one rank's processes, once their threads have ended. Sets `is_helper` and `first_of_rank` on every timeline.
void mark_helpers(std::map<std::uint32_t, Process>& processes, const Activities& activities);

}  // namespace hpctrace::analysis::waits
