// Takes a trace folder from raw/ to ctf/. It can be interrupted at any point and run again.
#pragma once

#include "core/job/trace_folder.hpp"
#include "core/support/installation.hpp"
#include "trace/finish/write_ctf.hpp"

namespace hpctrace {

// On this node.
bool is_job_running(const TraceFolder& folder);
Error still_running(const TraceFolder& folder);

// For a job that has ended: returns once this node's collector has stored all, or is dead.
void wait_for_collector(const TraceFolder& folder);

// Held by a finishing pass. Readers take it too, and so wait for one that is under way.
Descriptor hold_folder(const TraceFolder& folder);

// With the other processes; the leader's result counts. Empty if the job recorded nothing.
// Throws Error, and then leaves the raw data as it was.
std::optional<trace::Integrity> finish_trace(const TraceFolder& folder, const Installation& installation, bool keep_raw,
                                             trace::Workers& processes, const Progress& progress);

}  // namespace hpctrace
