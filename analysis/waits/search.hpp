// The search for causes and for the critical path. It goes back through the run a window at a time, so that its memory
// does not grow with the run's length.
#pragma once

#include "analysis/model/pass.hpp"
#include "analysis/waits/critical_path.hpp"
#include "analysis/waits/function_excess.hpp"

namespace hpctrace::analysis::waits {

// Of all workers, for the root.
struct Evidence {
  std::vector<Lifeline> threads;  // In order.
  std::vector<Tally> tallies;     // In the order of their threads.
  std::vector<Delay> delays;
  Path path;
};

// Fills in the WaitStates.
class CauseSearch final : public Analysis {
 public:
  explicit CauseSearch(Pass& pass);
  void finish() override;

  Run& run;  // Once finished, with all its waits and with the activities that all workers agree on.
  Evidence evidence;
  SampledTime samples{run};
  FunctionExcess excess;
  bool is_sampled = false;  // On every worker, once finished.

 private:
  void search(const Selection& selection);

  Pass& pass_;
};

}  // namespace hpctrace::analysis::waits
