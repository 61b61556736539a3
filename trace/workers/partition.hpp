// Which worker reads which rank.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hpctrace::trace {

class Partition {
 public:
  // A rank, and how much there is to read of it.
  using Load = std::pair<int, std::uint64_t>;

  Partition() = default;
  // Gives each worker a run of the list, and all about the same load. Neighbours mostly talk to each other.
  Partition(std::span<const Load> loads, std::size_t workers);

  // The first worker stands in for a rank that the trace lacks.
  [[nodiscard]] std::size_t owner(int rank) const {
    return static_cast<std::size_t>(rank) < owners_.size() ? owners_[rank] : 0;
  }
  [[nodiscard]] std::vector<int> ranks_of(std::size_t worker) const;

 private:
  std::vector<int> ranks_;
  std::vector<std::uint32_t> owners_;  // By rank.
};

}  // namespace hpctrace::trace
