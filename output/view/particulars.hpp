// What the page shows of a selected slice, beyond what it has drawn.
#pragma once

#include "output/html/embedded_json.hpp"
#include "output/view/analyses.hpp"
#include "output/view/index.hpp"

namespace hpctrace::output::view {

// Its arguments, messages and waits.
Json particulars_data(const Index& index, const Analyses& analyses, const Instance& instance);

// The lines around one of the trace's sites. No other file can be asked for.
Json source_data(const trace::Catalog& catalog, trace::SiteId site);

}  // namespace hpctrace::output::view
