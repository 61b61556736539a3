// Opens whatever a user may call a trace: a trace folder in any state, its ctf/ or packed/, or an LTTng session's
// output.
#pragma once

#include <memory>
#include <optional>

#include "core/job/trace_folder.hpp"
#include "trace/model/trace.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace {

enum class Extent : bool {
  whole,
  // Enough to tell where each thread is now: of a large unfinished trace, only the last part.
  recent
};

// Throws Error if `path` is no trace.
std::unique_ptr<trace::Trace> open_trace(const fs::path& path, Extent extent = Extent::whole);
// With the other processes. Only a finished trace can be shared: of any other, all but the root get null.
std::unique_ptr<trace::Trace> open_trace(const fs::path& path, trace::Workers& processes);

// Its ctf/ or its packed/, if it has one.
std::optional<fs::path> finished_events(const TraceFolder& folder);
// One of those two. It waits for no finisher.
std::unique_ptr<trace::Trace> open_finished(const fs::path& events);

// A trace folder may be both.
bool is_finished(const TraceFolder& folder);
bool has_raw_data(const TraceFolder& folder);

Error not_a_trace(const fs::path& path);

}  // namespace hpctrace
