// One counter of one rank in a bounded size: past a limit, each point stands for several samples in a row.
#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::output::html {

class CounterSeries {
 public:
  struct Point {
    trace::Time time;  // Of its first sample.
    double low;
    double high;
    double last;

    void add(const Point& later) { *this = {time, std::min(low, later.low), std::max(high, later.high), later.last}; }
  };

  void add(trace::Time time, double value) {
    const Point sample{time, value, value, value};
    if (samples_++ % samples_per_point_ != 0) return points_.back().add(sample);
    if (points_.size() == most_points) halve();
    points_.push_back(sample);
  }

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] std::uint64_t samples_per_point() const { return samples_per_point_; }

 private:
  static constexpr std::size_t most_points = 512;

  void halve() {
    for (std::size_t index = 0; index < most_points / 2; ++index) {
      points_[index] = points_[2 * index];
      points_[index].add(points_[2 * index + 1]);
    }
    points_.resize(most_points / 2);
    samples_per_point_ *= 2;
  }

  std::vector<Point> points_;
  std::uint64_t samples_ = 0;
  std::uint64_t samples_per_point_ = 1;
};

}  // namespace hpctrace::output::html
