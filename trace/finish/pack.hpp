// Turns a finished CTF trace, or one from direct mode, into a packed one. It can be interrupted at any point and run
// again: the old data goes only once the new is on disk and has been checked against it.
#pragma once

#include "core/job/trace_folder.hpp"
#include "trace/model/integrity.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace {

// With the other processes; the root's result counts. Throws Error, and then leaves the trace as it was.
trace::Integrity pack_trace(const TraceFolder& folder, trace::Workers& processes);

// The folder in which it keeps CTF of ours, if it does: its ctf/, or itself.
std::optional<fs::path> own_ctf(const TraceFolder& folder);

// For a packed trace: removes what is left of its CTF, and what was made from that.
void remove_ctf(const TraceFolder& folder);

}  // namespace hpctrace
