// How long some calls took, as a histogram with 16 buckets to each doubling. It takes at most 4 KiB, and comes out
// the same in whatever order calls are added or histograms joined.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis {

class Durations {
 public:
  void add(Time duration, std::uint64_t calls = 1) {
    const std::uint32_t bucket = bucket_of(duration);
    if (bucket - first_ >= counts_.size()) [[unlikely]]
      make_room(bucket);
    count_in(bucket, calls);
    shortest_ = std::min(shortest_, duration);
    longest_ = std::max(longest_, duration);
  }
  Durations& operator+=(const Durations& more);

  // Both are empty without calls. The median is within 3.2% of the middle call, or of the longer of the middle two.
  [[nodiscard]] std::optional<Time> median() const;
  [[nodiscard]] std::optional<Time> longest() const { return counts_.empty() ? std::nullopt : std::optional(longest_); }

  static auto members(auto& self) { return std::tie(self.counts_, self.first_, self.shortest_, self.longest_); }

 private:
  static constexpr int precision = 4;  // In bits.

  static std::uint32_t bucket_of(Time duration) {
    const auto nanoseconds = static_cast<std::uint64_t>(std::max(duration, Time{}).count());
    const int dropped = std::max(static_cast<int>(std::bit_width(nanoseconds)) - precision - 1, 0);
    return static_cast<std::uint32_t>((dropped << precision) + (nanoseconds >> dropped));
  }
  void count_in(std::uint32_t bucket, std::uint64_t calls) {
    std::uint32_t& count = counts_[bucket - first_];
    count += static_cast<std::uint32_t>(std::min<std::uint64_t>(calls, UINT32_MAX - count));
  }
  void make_room(std::uint32_t bucket);

  std::vector<std::uint32_t> counts_;  // From the shortest call's bucket to the longest's.
  std::uint32_t first_ = 0;
  Time shortest_ = Time::max();
  Time longest_{};
};

}  // namespace hpctrace::analysis
