#pragma once

#include "tools/analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

// All of a diagnosis that follows from the timelines: everything but the findings and the tracer's share.
Diagnosis diagnose(Run& run, Selection selection);

}  // namespace hpctrace::analysis::waits
