// Puts the nodes of a job on one timeline. A node with no two-way traffic stays where its wall clock puts it.
#pragma once

#include "trace/raw/raw_trace.hpp"

namespace hpctrace::clocks {

// With the other processes, before any other reading: it also has the trace learn its paths. Where there are several
// nodes, they read the whole trace once, and return true.
bool align(raw::RawTrace& trace, trace::Workers& processes);

}  // namespace hpctrace::clocks
