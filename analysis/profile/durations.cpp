#include "analysis/profile/durations.hpp"

#include <numeric>

namespace hpctrace::analysis {

void Durations::make_room(std::uint32_t bucket) {
  if (counts_.empty()) first_ = bucket;
  if (bucket < first_) {
    counts_.insert(counts_.begin(), first_ - bucket, 0);
    first_ = bucket;
  }
  counts_.resize(std::max<std::size_t>(counts_.size(), bucket - first_ + 1));
}

Durations& Durations::operator+=(const Durations& more) {
  if (more.counts_.empty()) return *this;
  make_room(more.first_);
  make_room(more.first_ + static_cast<std::uint32_t>(more.counts_.size()) - 1);
  for (std::uint32_t i = 0; i < more.counts_.size(); ++i) count_in(more.first_ + i, more.counts_[i]);
  shortest_ = std::min(shortest_, more.shortest_);
  longest_ = std::max(longest_, more.longest_);
  return *this;
}

std::optional<Time> Durations::median() const {
  std::uint64_t shorter = std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}) / 2;
  for (std::uint32_t i = 0; i < counts_.size(); shorter -= counts_[i++]) {
    if (counts_[i] <= shorter) continue;
    const std::uint32_t bucket = first_ + i;
    const int dropped = std::max(static_cast<int>(bucket >> precision) - 1, 0);
    const std::uint64_t lowest = std::uint64_t{bucket - (dropped << precision)} << dropped;
    const Time middle(lowest + (std::uint64_t{1} << dropped) / 2);
    return std::min(std::max(middle, shortest_), longest_);
  }
  return std::nullopt;
}

}  // namespace hpctrace::analysis
