// Takes a trace folder from raw/ to ctf/. It can be interrupted at any point and run again.
#pragma once

#include "core/support/installation.hpp"
#include "trace/finish/write_ctf.hpp"
#include "trace/raw/job_state.hpp"

namespace hpctrace {

Error still_running(const TraceFolder& folder);

// With the other processes; the root's result counts. Empty if the job recorded nothing.
// Throws Error, and then leaves the raw data as it was.
std::optional<trace::Integrity> finish_trace(const TraceFolder& folder, const Installation& installation, bool keep_raw,
                                             trace::Workers& processes, const Progress& progress);

}  // namespace hpctrace
