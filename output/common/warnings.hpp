// What a reader must know before trusting a result. Every view and export takes it from here.
#pragma once

#include "analysis/model/selection.hpp"

namespace hpctrace::output {

// What was left out on purpose, as a note.
std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity);

// The gaps in a trace and in the selected part of it, a sentence each.
std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity);

}  // namespace hpctrace::output
