// The chain of activities, without any stall, that leads to the end of the run.
#pragma once

#include "tools/analysis/waits/tally.hpp"

namespace hpctrace::analysis::waits {

struct Path {
  std::vector<Tally> tallies;
  std::vector<Span> segments;
  bool is_summary = false;
};

// The part of the whole run's path that lies in the selection.
Path critical_path(const Run& run, const Selection& selection);

}  // namespace hpctrace::analysis::waits
