// Whether the job that writes a trace folder has ended.
#pragma once

#include "core/job/trace_folder.hpp"

namespace hpctrace {

// On this node.
bool is_job_running(const TraceFolder& folder);

// For a job that has ended: returns once this node's collector has stored all, or is dead.
void wait_for_collector(const TraceFolder& folder);

// Held by a finishing pass. Readers take it too, and so wait for one that is under way. A shared file system may keep
// the lock to one host, or have none.
Descriptor hold_folder(const TraceFolder& folder);

}  // namespace hpctrace
