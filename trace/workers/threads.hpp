// The threads of all processes, as workers.
#pragma once

#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

// How many threads each process can run without taking cores from another. The same for all.
std::size_t threads_for(Workers& processes);

// Runs `work` on `threads` threads of each process. The calling thread is the first, and the only one to use
// `processes`. If one throws, the others stop at their next collective, and this throws the same.
void on_threads(Workers& processes, std::size_t threads, const std::function<void(Workers&)>& work);

}  // namespace hpctrace::trace
