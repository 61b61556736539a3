// What fixes would gain: the run again, as far as its trace tells, with each of them made.
// A large trace is replayed in a few windows, so that time and memory have a limit. The root does it, in a fixed
// order, so the result does not depend on the workers.
#pragma once

#include "analysis/replay/fix.hpp"
#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::replay {

// Those of a sample are scaled up to the whole time.
struct Outcome {
  std::vector<Time> gains;  // By fix.
  Loss loss{};              // Of the diagnosis's threads. It shows whether a sample is like the whole.
  bool is_sample = false;
  // False with threads that the program made itself, as the trace does not show how they wait for each other.
  bool sees_all_threads = true;
};

// With the other workers. Only the root needs the diagnosis and the fixes, and only it gets the outcome.
Outcome replay(const waits::Run& run, trace::Workers& workers, const Diagnosis& diagnosis,
               const std::vector<Fix>& fixes, std::size_t least_segments = std::size_t{1} << 16);

}  // namespace hpctrace::analysis::replay
