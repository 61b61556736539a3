// Puts the nodes of a job on one timeline. A node with no two-way traffic stays where its wall clock puts it.
#pragma once

#include "tools/raw/raw_trace.hpp"

namespace hpctrace::clocks {

// With several nodes, this reads the whole trace once.
void align(raw::RawTrace& trace);

}  // namespace hpctrace::clocks
