// How many bytes a call moves, on this rank. Called only after the call has succeeded, so its arguments are valid;
// and none is looked at that MPI ignores on this rank.
#pragma once

#include "pmpi/status.hpp"

namespace hpctrace::pmpi {

// For a collective: what this rank contributes, and what it ends with. Data left in place counts.
struct Volume {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

inline std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type) noexcept {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

inline Volume sent_to(int peer, MPI_Count count, MPI_Datatype type) noexcept {
  return {.sent = peer == MPI_PROC_NULL ? 0 : bytes_of(count, type)};
}

inline std::uint64_t transferred(MPI_Count count, const MPI_Status& status) noexcept {
  return count > 0 ? bytes_in(status) : 0;
}

// One block for each peer: all alike, with their own counts, or with their own counts and types.
class Blocks {
 public:
  Blocks(int count, MPI_Datatype type) : count_(count), type_(type) {}
  Blocks(MPI_Count count, MPI_Datatype type) : count_(count), type_(type) {}
  Blocks(const int* counts, MPI_Datatype type) : counts_(counts), type_(type) {}
  Blocks(const MPI_Count* counts, MPI_Datatype type) : large_counts_(counts), type_(type) {}
  Blocks(const int* counts, const MPI_Datatype* types) : counts_(counts), types_(types) {}
  Blocks(const MPI_Count* counts, const MPI_Datatype* types) : large_counts_(counts), types_(types) {}

  [[nodiscard]] std::uint64_t bytes(int peer = 0) const noexcept {
    return bytes_of(count(peer), types_ != nullptr ? types_[peer] : type_);
  }
  [[nodiscard]] std::uint64_t total(int peers) const noexcept;

 private:
  [[nodiscard]] MPI_Count count(int peer) const noexcept {
    return counts_ != nullptr ? counts_[peer] : large_counts_ != nullptr ? large_counts_[peer] : count_;
  }

  MPI_Count count_ = 0;
  const int* counts_ = nullptr;
  const MPI_Count* large_counts_ = nullptr;
  MPI_Datatype type_{};
  const MPI_Datatype* types_ = nullptr;
};

Volume broadcast(MPI_Comm comm, int root, const Blocks& data) noexcept;
Volume reduce(MPI_Comm comm, int root, const Blocks& data) noexcept;
Volume all_reduce(const Blocks& data) noexcept;
Volume exclusive_scan(MPI_Comm comm, const Blocks& data) noexcept;
Volume reduce_scatter(MPI_Comm comm, const Blocks& shares) noexcept;
Volume gather(MPI_Comm comm, int root, const void* own_buffer, const Blocks& own, const Blocks& all) noexcept;
Volume scatter(MPI_Comm comm, int root, const void* own_buffer, const Blocks& all, const Blocks& own) noexcept;
Volume all_gather(MPI_Comm comm, const void* own_buffer, const Blocks& own, const Blocks& all) noexcept;
Volume all_to_all(MPI_Comm comm, const void* out_buffer, const Blocks& out, const Blocks& in) noexcept;
Volume neighbour_gather(MPI_Comm comm, const Blocks& own, const Blocks& in) noexcept;
Volume neighbour_exchange(MPI_Comm comm, const Blocks& out, const Blocks& in) noexcept;
Volume fetch(int target, MPI_Op op, const Blocks& out, const Blocks& in) noexcept;

}  // namespace hpctrace::pmpi
