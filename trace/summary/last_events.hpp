// A small trace that ends as the job did: each thread's last events, after a restatement of what matters of the rest.
#pragma once

#include "core/job/trace_folder.hpp"

namespace hpctrace::summary {

// From a summary's raw data, it writes the raw data of that trace into `target`.
void write_last_events(const TraceFolder& folder, const TraceFolder& target);

}  // namespace hpctrace::summary
