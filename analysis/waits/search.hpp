// The search for causes and for the critical path. It goes back through the run a window at a time, so that its memory
// does not grow with the run's length.
#pragma once

#include "analysis/waits/critical_path.hpp"
#include "analysis/waits/delay_costs.hpp"

namespace hpctrace::analysis::waits {

// Of all workers, for the leader.
struct Evidence {
  std::vector<Lifeline> threads;  // In order.
  std::vector<Tally> tallies;     // In the order of their threads.
  std::vector<Blame> blames;
  Path path;
};

struct SearchPlan {
  const trace::Partition& partition;
  std::vector<Time> milestones;  // Rising. They divide the run into windows.
  std::size_t threads_per_home;
};

// With the other workers. The selection must lie within the run.
Evidence search(const Run& run, const Selection& selection, trace::Workers& workers, const SearchPlan& plan);

}  // namespace hpctrace::analysis::waits
