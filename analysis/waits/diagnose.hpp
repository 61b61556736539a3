#pragma once

#include "analysis/waits/search.hpp"

namespace hpctrace::analysis::waits {

// All of a diagnosis that follows from the timelines: everything but the findings and the tracer's share.
Diagnosis diagnose(const Evidence& evidence, const Run& timelines, const Selection& selection);

}  // namespace hpctrace::analysis::waits
