// What a reader must know before trusting a result. Every view and export takes it from here.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output {

// What was left out on purpose, as a note.
std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity);

// The gaps in a trace and in the selected part of it, a sentence each.
std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity);

// The same, and what the analysis could not pair or place in time.
std::vector<std::string> warnings(const analysis::Report& report);

}  // namespace hpctrace::output
