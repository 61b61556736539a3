#include "trace/clocks/offset_bounds.hpp"

#include <algorithm>
#include <cmath>

namespace hpctrace::clocks {
namespace {

enum class Way : bool { later, earlier };

// The longest moves one way, up to `moves`, that keep all bounds. This is Bellman and Ford's method.
std::optional<std::vector<double>> longest_moves(const std::vector<Bound>& bounds, std::vector<double> moves, Way way) {
  constexpr double negligible = 1e-12;
  const std::size_t most_rounds = std::min<std::size_t>(moves.size(), 1000);
  for (std::size_t round = 0; round <= most_rounds; ++round) {
    bool has_changed = false;
    const auto keep = [&](const Bound& bound) {
      double& move = moves[way == Way::later ? bound.cause : bound.effect];
      const double allowed = moves[way == Way::later ? bound.effect : bound.cause] + bound.slack;
      if (allowed >= move - negligible) return;
      move = allowed;
      has_changed = true;
    };
    // Both ways, so that one round runs down a whole chain of neighbours.
    std::ranges::for_each(bounds, keep);
    std::for_each(bounds.rbegin(), bounds.rend(), keep);
    if (!has_changed) return moves;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<double>> shifts_into(const std::vector<Bound>& bounds,
                                               const std::vector<std::size_t>& anchors) {
  const std::vector<double> none(anchors.size());
  const auto later = longest_moves(bounds, none, Way::later);
  const auto earlier = longest_moves(bounds, none, Way::earlier);
  if (!later || !earlier) return std::nullopt;
  // One sets causes back, and the other effects forward. Halfway between them, the bounds hold too.
  const auto halfway = [&](std::size_t node) { return ((*later)[node] - (*earlier)[node]) / 2; };
  std::vector<double> shifts(anchors.size());
  for (std::size_t node = 0; node < anchors.size(); ++node) shifts[node] = halfway(node) - halfway(anchors[node]);
  return shifts;
}

std::optional<std::vector<double>> room_within(const std::vector<Bound>& bounds,
                                               const std::vector<std::size_t>& anchors) {
  std::vector<double> limits(anchors.size(), HUGE_VAL);
  for (const std::size_t anchor : anchors) limits[anchor] = 0;
  auto room = longest_moves(bounds, limits, Way::later);
  const auto earlier = longest_moves(bounds, limits, Way::earlier);
  if (!room || !earlier) return std::nullopt;
  std::ranges::transform(*room, *earlier, room->begin(), std::ranges::max);
  return room;
}

}  // namespace hpctrace::clocks
