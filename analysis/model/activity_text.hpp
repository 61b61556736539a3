// Words for what a thread was doing.
#pragma once

#include "analysis/model/diagnosis.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace::analysis {

// For a table: "static loop", "code before MPI_Send", "in MPI_Send".
std::string activity_text(const Activity& activity);

// For a sentence: "the static loop at heat.c:43 (react)".
std::string activity_phrase(const Activity& activity, const SourceLine& site);

}  // namespace hpctrace::analysis
