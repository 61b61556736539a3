// A summary in a trace's folder, in whichever state.
//
//   summary/totals   all that is kept of a job that ended normally
//   summary/last/    of any other job, its last events as a small CTF trace
#pragma once

#include "core/job/trace_folder.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::summary {

struct Summary;

inline constexpr std::string_view totals_name = "totals";
inline constexpr std::string_view last_events_name = "last";

// Finished or not.
bool is_summary(const TraceFolder& folder);
bool is_finished(const TraceFolder& folder);

// These three throw Error if it is damaged.
Summary read_finished(const TraceFolder& folder);
// One that is not finished is read as it stands.
Summary read_summary(const TraceFolder& folder);
// For `where`. It has no events if the job ended normally.
std::unique_ptr<trace::Trace> open_last_events(const TraceFolder& folder);

// The refusal of a command that needs events.
Error keeps_no_events(const TraceFolder& folder);

}  // namespace hpctrace::summary
