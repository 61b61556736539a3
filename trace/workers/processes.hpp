// The processes that a launcher started for one command, as workers.
#pragma once

#include "core/support/installation.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

// Runs `work` with the other processes, if a launcher started this very process as one of several and not `alone`.
// If `work` then throws on any of them, the root says why and all return false. Alone, this throws.
bool with_processes(const Installation& installation, bool alone, const std::function<void(Workers&)>& work);

}  // namespace hpctrace::trace
