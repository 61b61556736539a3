#include "output/html/heat_map.hpp"

#include <algorithm>

namespace hpctrace::output::html {

void HeatRow::add(trace::Time begin, trace::Time end, Part part, float share) {
  std::int64_t at = std::max<std::int64_t>((begin - from_).count(), 0);
  const std::int64_t until = (std::min(end, to_) - from_).count();
  if (at >= until) return;
  while ((until - 1) >> shift_ >= most_columns) widen(shift_ + 1);
  if (const auto last = static_cast<std::size_t>((until - 1) >> shift_); last >= cells_.size()) cells_.resize(last + 1);
  for (std::int64_t column = at >> shift_; at < until; ++column) {
    const std::int64_t next = std::min(until, (column + 1) << shift_);
    cells_[column][part] += share * static_cast<float>(next - at);
    at = next;
  }
}

void HeatRow::widen(int shift) {
  for (; shift_ < shift; ++shift_) {
    std::vector<Cell> wide((cells_.size() + 1) / 2);
    for (std::size_t column = 0; column < cells_.size(); ++column)
      std::ranges::transform(wide[column / 2], cells_[column], wide[column / 2].begin(), std::plus{});
    cells_ = std::move(wide);
  }
}

}  // namespace hpctrace::output::html
