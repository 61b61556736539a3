// Who waits for whom, and which of those waits can never end.
#pragma once

#include <set>

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis {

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
  // Each is met by any one of its ranks.
  std::vector<std::vector<int>> needs;
};

struct Deadlock {
  std::set<int> ranks;     // All that lie on a cycle.
  std::vector<int> cycle;  // One such cycle: each waits for the next, and the last for the first.
};

// A rank with no thread in `waits` counts as running, unless it has `ended`.
Deadlock find_deadlock(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended);

}  // namespace hpctrace::analysis
