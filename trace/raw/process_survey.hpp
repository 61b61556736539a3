#pragma once

#include "trace/raw/magnitudes.hpp"
#include "trace/raw/process_definitions.hpp"
#include "trace/symbols/symbolizer.hpp"

namespace hpctrace::raw {

// Skims a process's records, and adds their paths to the catalog. `last_packets` is 0 for all of each thread's.
Magnitudes survey_process(const ProcessDefinitions& process, std::size_t last_packets, trace::Catalog& catalog,
                          Symbolizer& symbolizer);

}  // namespace hpctrace::raw
