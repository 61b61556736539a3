#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// Why the job has not ended, as `hpctrace where` says it. `stuck` has the calls that never returned, and may be null.
// Empty for a job that runs on as it should.
std::optional<Finding> on_ending(const Facts& facts, const Whereabouts& whereabouts, const Problem* stuck);

}  // namespace hpctrace::analysis::findings
