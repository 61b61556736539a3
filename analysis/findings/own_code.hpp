// What samples say about the program's own code, whether or not anyone waits for it.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

std::optional<Finding> on_hot_function(const Facts& facts);
// I/O that is not MPI's. `held_up` are the problems that it explains.
std::optional<Finding> on_file_io(const Facts& facts, std::span<const Problem* const> held_up);
std::optional<Finding> on_memory(const Facts& facts);

}  // namespace hpctrace::analysis::findings
