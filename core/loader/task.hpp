#pragma once

namespace hpctrace::loader {

// In a task of Slurm, forks: this returns in the child, and the parent becomes its shepherd. See core/job/shepherd.hpp.
// Call it before the constructors of other libraries, which may start threads.
void shepherd_task();

}  // namespace hpctrace::loader
