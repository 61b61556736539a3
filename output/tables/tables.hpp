// A trace as tables, for spreadsheets and Python. docs/python.md explains their columns.
#pragma once

#include <array>

#include "analysis/model/selection.hpp"
#include "output/tables/table.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output::tables {

inline constexpr auto table_names = std::to_array<std::string_view>({"slices", "messages", "samples", "counters"});

// Reads on that many threads, or with 0 on as many as are of use. Each calls `new_sink` once, and fills a table of its
// own. Throws Error if the selection is not in the trace.
trace::Integrity read_table(std::string_view name, trace::Trace& trace, const analysis::Selection& selection,
                            std::size_t threads, const std::function<Table::Sink()>& new_sink);

}  // namespace hpctrace::output::tables
