#pragma once

#include "trace/raw/process_definitions.hpp"
#include "trace/symbols/symbolizer.hpp"

namespace hpctrace::raw {

// Adds the paths that a process's events have to the catalog. `last_packets` is 0 for all of each thread's.
void add_paths(const ProcessDefinitions& process, std::size_t last_packets, trace::Catalog& catalog,
               Symbolizer& symbolizer);

}  // namespace hpctrace::raw
