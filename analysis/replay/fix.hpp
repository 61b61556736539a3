// A change to the program, as a replay tries it.
#pragma once

#include <vector>

#include "analysis/waits/activities.hpp"

namespace hpctrace::analysis::replay {

inline constexpr std::size_t most_fixes = 11;

// Thread time that is not work.
struct Loss {
  Time waiting{};  // With idling.
  Time in_calls{};
};

struct Fix {
  enum class Kind : std::uint8_t {
    shorten,  // The activities take only the part `kept` of their time.
    unlock,   // Nobody waits for a lock that they hold, and taking it takes no time.
    // Wherever threads or ranks wait for each other, their time in the activities is compared.
    share_among_ranks,    // Each gets the mean.
    share_among_threads,  // The same within a rank.
    trim_among_threads,   // Those that have more than is typical lose it.
  };

  Kind kind{};
  std::vector<waits::ActivityId> activities;  // Outside any phase, and sorted.
  std::vector<int> ranks{};                   // Sorted. None means all.
  double kept = 0;

  static auto members(auto& self) { return std::tie(self.kind, self.activities, self.ranks, self.kept); }
};

}  // namespace hpctrace::analysis::replay
