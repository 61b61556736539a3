#include "pmpi/volumes.hpp"

namespace hpctrace::pmpi {
namespace {

struct Place {
  explicit Place(MPI_Comm comm) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &peers);
  }

  [[nodiscard]] bool is_root(int root) const { return root == (is_inter != 0 ? MPI_ROOT : rank); }
  // In an intercommunicator, the root's own group has no share.
  [[nodiscard]] static bool has_share(int root) { return root != MPI_ROOT && root != MPI_PROC_NULL; }

  int rank = 0;
  int is_inter = 0;
  int peers = 0;
};

enum class Side : bool { incoming, outgoing };

std::uint64_t over_neighbours(MPI_Comm comm, Side side, const Blocks& blocks) {
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(comm, &topology);
  int sources = 0;
  int destinations = 0;
  if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, Place(comm).rank, &sources);
    return blocks.total(sources);
  }
  if (topology == MPI_DIST_GRAPH) {
    int weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    return blocks.total(side == Side::incoming ? sources : destinations);
  }
  int dimensions = 0;
  PMPI_Cartdim_get(comm, &dimensions);
  std::uint64_t bytes = 0;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    PMPI_Cart_shift(comm, dimension, 1, &sources, &destinations);
    if (sources != MPI_PROC_NULL) bytes += blocks.bytes(2 * dimension);
    if (destinations != MPI_PROC_NULL) bytes += blocks.bytes(2 * dimension + 1);
  }
  return bytes;
}

}  // namespace

std::uint64_t Blocks::total(int peers) const noexcept {
  if (counts_ == nullptr && large_counts_ == nullptr) return bytes_of(count_ * peers, type_);
  std::uint64_t sum = 0;
  for (int peer = 0; peer < peers; ++peer)
    sum += types_ != nullptr ? bytes(peer) : static_cast<std::uint64_t>(count(peer));
  return types_ != nullptr ? sum : bytes_of(static_cast<MPI_Count>(sum), type_);
}

Volume broadcast(MPI_Comm comm, int root, const Blocks& data) noexcept {
  if (Place(comm).is_root(root)) return {.sent = data.bytes()};
  return {.received = Place::has_share(root) ? data.bytes() : 0};
}

Volume reduce(MPI_Comm comm, int root, const Blocks& data) noexcept {
  return {.sent = Place::has_share(root) ? data.bytes() : 0, .received = Place(comm).is_root(root) ? data.bytes() : 0};
}

Volume all_reduce(const Blocks& data) noexcept {
  const std::uint64_t bytes = data.bytes();
  return {.sent = bytes, .received = bytes};
}

Volume exclusive_scan(MPI_Comm comm, const Blocks& data) noexcept {
  return {.sent = data.bytes(), .received = Place(comm).rank == 0 ? 0 : data.bytes()};
}

Volume reduce_scatter(MPI_Comm comm, const Blocks& shares) noexcept {
  int local_size = 0;
  PMPI_Comm_size(comm, &local_size);
  return {.sent = shares.total(local_size), .received = shares.bytes(Place(comm).rank)};
}

Volume gather(MPI_Comm comm, int root, const void* own_buffer, const Blocks& own, const Blocks& all) noexcept {
  const Place place(comm);
  Volume volume;
  if (place.is_root(root)) volume.received = all.total(place.peers);
  if (Place::has_share(root))
    volume.sent = place.is_root(root) && own_buffer == MPI_IN_PLACE ? all.bytes(place.rank) : own.bytes();
  return volume;
}

Volume scatter(MPI_Comm comm, int root, const void* own_buffer, const Blocks& all, const Blocks& own) noexcept {
  const Volume reversed = gather(comm, root, own_buffer, own, all);
  return {.sent = reversed.received, .received = reversed.sent};
}

Volume all_gather(MPI_Comm comm, const void* own_buffer, const Blocks& own, const Blocks& all) noexcept {
  const Place place(comm);
  return {.sent = own_buffer == MPI_IN_PLACE ? all.bytes(place.rank) : own.bytes(), .received = all.total(place.peers)};
}

Volume all_to_all(MPI_Comm comm, const void* out_buffer, const Blocks& out, const Blocks& in) noexcept {
  const int peers = Place(comm).peers;
  const std::uint64_t received = in.total(peers);
  return {.sent = out_buffer == MPI_IN_PLACE ? received : out.total(peers), .received = received};
}

Volume neighbour_gather(MPI_Comm comm, const Blocks& own, const Blocks& in) noexcept {
  return {.sent = own.bytes(), .received = over_neighbours(comm, Side::incoming, in)};
}

Volume neighbour_exchange(MPI_Comm comm, const Blocks& out, const Blocks& in) noexcept {
  return {.sent = over_neighbours(comm, Side::outgoing, out), .received = over_neighbours(comm, Side::incoming, in)};
}

Volume fetch(int target, MPI_Op op, const Blocks& out, const Blocks& in) noexcept {
  if (target == MPI_PROC_NULL) return {};
  return {.sent = op == MPI_NO_OP ? 0 : out.bytes(), .received = in.bytes()};
}

}  // namespace hpctrace::pmpi
