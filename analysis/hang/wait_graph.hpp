// Who waits for whom, and which of those waits can never end.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis {

// Ranks that must act. All who wait in one collective share one, which keeps the graph linear in the job's size.
struct Need {
  std::vector<int> ranks;  // Sorted.
  bool wants_all = false;  // Or else any one of them.
};
using NeedPtr = std::shared_ptr<const Need>;

struct Wait {
  enum class Kind : std::uint8_t {
    none,         // It runs, or nothing proves that it cannot.
    for_workers,  // Idle, or in an OpenMP barrier or task wait: it goes on when the rank's other threads do.
    for_lock,
    for_all,  // Of `needs`.
    for_any,
  };
  Kind kind = Kind::none;
  std::uint32_t lock_holder = 0;
  std::vector<NeedPtr> needs;
};

struct Deadlock {
  std::set<int> ranks;     // All that lie on a cycle.
  std::vector<int> cycle;  // One such cycle: each waits for the next, and the last for the first.
};

// A rank with no thread in `waits` counts as running, unless it has `ended`.
Deadlock find_deadlock(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended);

}  // namespace hpctrace::analysis
