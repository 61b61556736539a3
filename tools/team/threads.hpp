// Widens a team of processes to one of all their threads.
#pragma once

#include "tools/team/team.hpp"

namespace hpctrace::team {

// How many threads each process can run without taking cores from another. The same for all.
std::size_t threads_for(Team& processes);

// Runs `work` on `threads` threads of each process. The calling thread is the first, and the only one to use
// `processes`. If one throws, the others stop at their next exchange, and this throws the same.
void on_threads(Team& processes, std::size_t threads, const std::function<void(Team&)>& work);

}  // namespace hpctrace::team
