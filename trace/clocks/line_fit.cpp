#include "trace/clocks/line_fit.hpp"

#include <algorithm>
#include <cmath>

namespace hpctrace::clocks {
namespace {

constexpr double largest_drift = 1e-3;  // Ten times what a poor oscillator has.
constexpr int search_steps = 60;

// The offsets that the bounds allow at one drift.
struct Corridor {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  Corridor(const std::vector<Point>& floors, const std::vector<Point>& ceilings, double drift) {
    for (const Point& floor : floors) low = std::max(low, floor.value - drift * floor.time);
    for (const Point& ceiling : ceilings) high = std::min(high, ceiling.value - drift * ceiling.time);
  }
  [[nodiscard]] double width() const { return high - low; }
};

}  // namespace

std::optional<Fit> fit_between(const std::vector<Point>& floors, const std::vector<Point>& ceilings) {
  if (floors.empty() || ceilings.empty()) return std::nullopt;
  const auto corridor = [&](double drift) { return Corridor(floors, ceilings, drift); };

  // The width is concave in the drift.
  double left = -largest_drift;
  double right = largest_drift;
  for (int step = 0; step < search_steps; ++step) {
    const double third = (right - left) / 3;
    if (corridor(left + third).width() < corridor(right - third).width())
      left += third;
    else
      right -= third;
  }
  const auto last_possible = [&](double beyond) {
    double inside = left;
    for (int step = 0; step < search_steps; ++step) {
      const double middle = (inside + beyond) / 2;
      (corridor(middle).width() >= 0 ? inside : beyond) = middle;
    }
    return inside;
  };
  const double least = last_possible(-largest_drift);
  const double most = last_possible(largest_drift);
  // Traffic that is too brief to show a drift gets none made up.
  const bool shows_drift = least > -0.999 * largest_drift && most < 0.999 * largest_drift;
  const double drift = shows_drift ? left : std::clamp(0.0, least, most);

  const Corridor chosen = corridor(drift);
  Fit fit{{(chosen.low + chosen.high) / 2, drift}, std::abs(chosen.width()) / 2};
  for (const double other : {least, most}) {
    const Corridor extreme = corridor(other);
    for (const auto* points : {&floors, &ceilings}) {
      for (const Point& point : *points) {
        const double apart =
            std::abs(Line{(extreme.low + extreme.high) / 2, other}.at(point.time) - fit.line.at(point.time));
        fit.uncertainty = std::max(fit.uncertainty, apart + std::abs(extreme.width()) / 2);
      }
    }
  }
  return fit;
}

void keep_lower_hull(std::vector<Point>& points) {
  std::ranges::sort(points, {}, [](const Point& point) { return std::pair(point.time, point.value); });
  const auto turns_up = [](const Point& a, const Point& b, const Point& c) {
    return (b.time - a.time) * (c.value - a.value) > (b.value - a.value) * (c.time - a.time);
  };
  std::size_t kept = 0;
  for (const Point point : points) {
    while (kept >= 2 && !turns_up(points[kept - 2], points[kept - 1], point)) --kept;
    points[kept++] = point;
  }
  points.resize(kept);
}

}  // namespace hpctrace::clocks
