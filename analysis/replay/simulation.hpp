// Runs one window again, under all fixes at once.
//
// It goes forward through the recorded time, and keeps each thread's lead: how much sooner it would have got there.
// Work that a fix removes adds to the lead. So does a wait, until its end, where the lead falls to the partner's.
//
//   waiter    | work       | wait . . . . . . . | work       lead: 0 ... 0 ... 20, falling to 15
//   partner   | work, of which 15 are removed   | MPI_Send   lead: 0 ............. 15
#pragma once

#include "analysis/replay/sample.hpp"

namespace hpctrace::analysis::replay {

// For each fix, how much sooner the window would end, in nanoseconds.
std::vector<double> simulate(const Scene& scene, std::span<const Fix> fixes, std::span<const Effect> effects);

}  // namespace hpctrace::analysis::replay
