// The pass from raw packets to CTF: it aligns the clocks, and then writes in parallel by rank.
#pragma once

#include "trace/raw/raw_trace.hpp"

namespace hpctrace {

// With the other processes. `folder` exists and is empty. Returns with all of it safely on disk.
trace::Integrity write_ctf(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes);

}  // namespace hpctrace
