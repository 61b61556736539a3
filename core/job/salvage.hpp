// Reads a shm folder from outside, without disturbing it: for a job that still runs, and for one whose collector is
// gone.
#pragma once

#include <string>

#include "core/job/shm_folder.hpp"
#include "core/ring/ring_reader.hpp"

namespace hpctrace {

// Whether any process may still record.
bool has_running_process(const ShmFolder& shm);

// Copies of all packets still in the rings. The streams of a process that is gone get their ends.
std::string salvage(const ShmFolder& shm, Depth depth = Depth::all);

// The ends of the streams that never got a ring, which say how many events each lost.
std::string ends_of_ringless_streams(const ProcessBlock& process, ClockKind clock);

}  // namespace hpctrace
