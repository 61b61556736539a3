// Fits one node's clock correction, a straight line, between the bounds that cause and effect put on it.
#pragma once

#include <optional>
#include <vector>

namespace hpctrace::clocks {

// All in seconds.
struct Point {
  double time;
  double value;
};

struct Line {
  double offset = 0;
  double drift = 0;
  [[nodiscard]] double at(double time) const { return offset + drift * time; }
};

struct Fit {
  Line line;
  double uncertainty;  // How far another line within the bounds may lie from it.
};

// The line that keeps furthest above `floors` and below `ceilings`. Empty without both.
std::optional<Fit> fit_between(const std::vector<Point>& floors, const std::vector<Point>& ceilings);

// Drops the points that no line from below could touch.
void keep_lower_hull(std::vector<Point>& points);

}  // namespace hpctrace::clocks
