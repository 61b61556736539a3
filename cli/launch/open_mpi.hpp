// Open MPI's mpiexec, unlike other launchers, gives other nodes only the variables that it is told to.
#pragma once

#include "core/support/environment.hpp"

namespace hpctrace::launch {

// Has our settings, and the variables that we changed, passed on. Does nothing to any other command.
void forward_variables(std::vector<std::string>& command, Environment& environment);

}  // namespace hpctrace::launch
