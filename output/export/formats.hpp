// The formats of `hpctrace export`. Each streams: its memory does not grow with the number of events.
#pragma once

#include "analysis/model/selection.hpp"
#include "core/support/file.hpp"

namespace hpctrace::exports {

struct Request {
  fs::path trace;
  analysis::Selection selection;
  fs::path output;  // For a format of several files, an empty folder.
};

// Each returns the integrity of the whole trace, and throws Error if the selection is not in it.
trace::Integrity write_trace_events(const Request& request);
trace::Integrity write_otf2(const Request& request);
trace::Integrity write_ctf(const Request& request);

inline constexpr std::string_view otf2_archive_name = "traces";

// What was left out on purpose, as a note for the export's reader. Empty if nothing was.
std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity);

// All that the reader of an export should know about its gaps, a sentence each.
std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity);

}  // namespace hpctrace::exports
