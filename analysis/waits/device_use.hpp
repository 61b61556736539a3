// How busy each device was, and what its host did while it was not.
#pragma once

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

// With the other workers, once they have agreed on the activities. The root gets all.
std::vector<DeviceUse> device_use(const Run& run, const Selection& selection, trace::Workers& workers);

}  // namespace hpctrace::analysis::waits
