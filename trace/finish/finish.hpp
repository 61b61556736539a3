// Takes a trace folder from raw/ to ctf/ or packed/. It can be interrupted at any point and run again.
#pragma once

#include "core/support/installation.hpp"
#include "trace/model/integrity.hpp"
#include "trace/raw/job_state.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace {

// Throws Error if it is no trace, or its job still runs on any node.
void check_job_is_over(const TraceFolder& folder);

// With the other processes; the root's result counts. Empty if the job recorded nothing.
// Throws Error, and then leaves the raw data as it was.
std::optional<trace::Integrity> finish_trace(const TraceFolder& folder, const Installation& installation, bool keep_raw,
                                             trace::Workers& processes);

}  // namespace hpctrace
