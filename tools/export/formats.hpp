// The formats of `hpctrace export`. Each streams: its memory does not grow with the number of events.
#pragma once

#include "core/support/file.hpp"
#include "tools/analysis/selection.hpp"

namespace hpctrace::exports {

struct Request {
  fs::path trace;
  analysis::Selection selection;
  fs::path output;  // For a format of several files, an empty folder.
};

// Each returns the condition of the whole trace, and throws Error if the selection is not in it.
trace::Condition write_trace_events(const Request& request);
trace::Condition write_otf2(const Request& request);
trace::Condition write_ctf(const Request& request);

inline constexpr std::string_view otf2_archive_name = "traces";

// What was left out on purpose, as a note for the export's reader. Empty if nothing was.
std::string selection_note(const analysis::Selection& selection, const trace::Condition& condition);

// All that the reader of an export should know about its gaps, a sentence each.
std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Condition& condition);

}  // namespace hpctrace::exports
