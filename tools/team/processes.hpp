// The team of the processes that a launcher started for one command.
#pragma once

#include "core/support/installation.hpp"
#include "tools/team/team.hpp"

namespace hpctrace::team {

enum class Company : bool { alone, launched };

// Runs `work` together with the other processes, if a launcher started this very process as one of several.
// If `work` then throws on any of them, the leader says why and all return false. Alone, this throws.
bool with_processes(const Installation& installation, Company company, const std::function<void(Team&)>& work);

}  // namespace hpctrace::team
