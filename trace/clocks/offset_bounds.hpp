// With the drifts taken as known, each bound limits the difference of two nodes' offsets. Shortest paths then answer
// for all nodes at once what fitting them one by one cannot.
#pragma once

#include <optional>
#include <vector>

namespace hpctrace::clocks {

struct Bound {
  std::size_t cause;
  std::size_t effect;
  double slack;  // The seconds from the cause to its effect. Negative if the effect seems to come first.
};

// Both are empty if the bounds contradict each other. `anchors` gives each node the one that it is measured against.

// What to add to each node's offset so that no slack is negative. Anchors stay where they are.
std::optional<std::vector<double>> shifts_into(const std::vector<Bound>& bounds,
                                               const std::vector<std::size_t>& anchors);
// How far each node can move, one way or the other, if all but the anchors may follow.
std::optional<std::vector<double>> room_within(const std::vector<Bound>& bounds,
                                               const std::vector<std::size_t>& anchors);

}  // namespace hpctrace::clocks
