#include "trace/workers/partition.hpp"

#include <algorithm>

namespace hpctrace::trace {

Partition::Partition(std::span<const Load> loads, std::size_t workers) {
  constexpr int highest_rank = 1 << 22;  // A damaged number must not fill the memory.
  double total = 0;
  for (const auto& [rank, load] : loads) total += static_cast<double>(load) + 1;
  double before = 0;
  for (const auto& [rank, load] : loads) {
    const double middle = before + static_cast<double>(load) / 2;
    before += static_cast<double>(load) + 1;
    ranks_.push_back(rank);
    if (rank < 0 || rank > highest_rank) continue;
    owners_.resize(std::max<std::size_t>(owners_.size(), rank + 1));
    const auto worker = static_cast<std::size_t>(middle / total * static_cast<double>(workers));
    owners_[rank] = static_cast<std::uint32_t>(std::min(worker, workers - 1));
  }
}

std::vector<int> Partition::ranks_of(std::size_t worker) const {
  std::vector<int> own;
  std::ranges::copy_if(ranks_, std::back_inserter(own), [&](int rank) { return owner(rank) == worker; });
  return own;
}

}  // namespace hpctrace::trace
