// How much of each rank's time is work, over the whole run.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::output::html {

// One rank's row. Its columns widen as the run goes on.
class HeatRow {
 public:
  enum Part : std::uint8_t { work, other, unrecorded };
  using Cell = std::array<float, 3>;  // Thread time by Part, in nanoseconds.
  static constexpr std::int64_t most_columns = 512;

  // It takes only the time between these.
  explicit HeatRow(trace::Time from = {}, trace::Time to = trace::never) : from_(from), to_(to) {}

  void add(trace::Time begin, trace::Time end, Part part, float share = 1);
  // Makes each column 2^shift nanoseconds wide, if they are narrower.
  void widen(int shift);

  [[nodiscard]] int shift() const { return shift_; }
  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  static auto members(auto& self) { return std::tie(self.shift_, self.cells_); }

 private:
  trace::Time from_;
  trace::Time to_;
  int shift_ = 0;
  std::vector<Cell> cells_;
};

using HeatMap = std::map<int, HeatRow>;

}  // namespace hpctrace::output::html
