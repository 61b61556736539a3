// The group of the processes that a launcher started for one command.
#pragma once

#include "core/support/installation.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

enum class Company : bool { alone, launched };

// Runs `work` together with the other processes, if a launcher started this very process as one of several.
// If `work` then throws on any of them, the leader says why and all return false. Alone, this throws.
bool with_processes(const Installation& installation, Company company, const std::function<void(Workers&)>& work);

}  // namespace hpctrace::trace
