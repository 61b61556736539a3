// From the command's end until all that its job recorded lies in the trace's folder.
#pragma once

#include "core/job/trace_folder.hpp"
#include "core/support/environment.hpp"

namespace hpctrace::launch {

// Says what it waits for, if that takes long. `environment` is the job's.
void await_all_nodes(const TraceFolder& folder, const Environment& environment);

}  // namespace hpctrace::launch
