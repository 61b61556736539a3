// The libraries that `hpctrace run` puts into a job.
#pragma once

#include "core/job/settings.hpp"

namespace hpctrace::launch {

// Sets LD_PRELOAD and what goes with it. Throws Error.
void load_libraries(const std::vector<std::string>& command, const Settings& settings, bool speaks,
                    Environment& environment);

}  // namespace hpctrace::launch
