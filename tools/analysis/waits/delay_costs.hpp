// Follows each stall back to the work that started it, after Böhme, Geimer, Wolf and Arnold's delay costs.
//
// Stalls are settled from the last to the first. For each, the stalled thread and its partner are compared, back to
// when they were last in step. The stall's cost is shared among all that took the partner longer: its work is to
// blame, and its own stalls pass their share on when their turn comes.
#pragma once

#include "tools/analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

struct Blame {
  TimelineId timeline = 0;
  ActivityId activity = Activities::unrecorded;
  // By the kind of stall that it caused itself. The last is `until_fork`.
  std::array<Cost, wait_kinds + 1> costs{};
  double worst_cost = 0;
  Span worst;
};

// For the stalls in the selection. Their causes may lie on any rank, and before its window.
std::vector<Blame> delay_costs(Run& run, const Selection& selection);

}  // namespace hpctrace::analysis::waits
