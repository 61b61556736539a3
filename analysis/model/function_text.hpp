// Words for the functions that samples name.
#pragma once

#include <span>
#include <string>

#include "analysis/model/breakdown.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace::analysis {

// `sites` are by SiteId.

// "solve", or "libx.so+0x10 (called from solve)".
std::string function_name(const FunctionTime& function, std::span<const SourceLine> sites);
// "solve at a.c:12", or "save at a.c:30 (blocked in fsync)".
std::string function_phrase(const FunctionTime& function, std::span<const SourceLine> sites);

}  // namespace hpctrace::analysis
