#include "trace/workers/engine.hpp"

#include <mpi.h>

#include <array>
#include <climits>
#include <numeric>
#include <optional>

#include "core/support/file.hpp"

namespace hpctrace::trace {
namespace {

// MPI counts in ints.
void in_pieces(std::string& bytes, const std::function<void(char*, int)>& transfer) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    transfer(&bytes[at], static_cast<int>(std::min(piece, bytes.size() - at)));
}

// Every collective begins with the same MPI_Allreduce, in min(). So a process that has failed can join it without
// knowing which collective the others are in.
class World final : public MpiWorkers {
 public:
  World(int size, int rank) : MpiWorkers(size, rank) {}
  ~World() override { MPI_Finalize(); }

  std::int64_t min(std::int64_t own) override {
    const std::int64_t least = reduce(own, std::nullopt);
    if (failure_) throw Error(*failure_);
    return least;
  }

  std::string agree_on_failure(const std::string& own) override {
    reduce(0, own);
    return failure_.value_or(own);
  }

  PackBuffers all_to_all(PackBuffers outgoing) override {
    PackBuffers incoming(size());
    std::swap(incoming[index()], outgoing[index()]);
    if (!any(std::ranges::any_of(outgoing, &PackBuffer::has_more))) return incoming;
    std::vector<std::uint64_t> sizes;
    for (PackBuffer& buffer : outgoing) sizes.push_back(buffer.bytes().size());
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

    // Not MPI_Alltoallv: most pairs have nothing for each other, and it would need all buffers copied into one.
    std::vector<MPI_Request> requests;
    const auto post = [&](auto start, std::string& bytes, std::size_t peer) {
      in_pieces(bytes, [&](char* piece, int count) {
        start(piece, count, MPI_BYTE, static_cast<int>(peer), 0, MPI_COMM_WORLD, &requests.emplace_back());
      });
    };
    for (std::size_t peer = 0; peer < size(); ++peer) {
      if (peer == index()) continue;
      incoming[peer].bytes().resize(sizes[peer]);
      post(MPI_Irecv, incoming[peer].bytes(), peer);
      post(MPI_Isend, outgoing[peer].bytes(), peer);
    }
    for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
    return incoming;
  }

 private:
  PackBuffers gather_buffers(PackBuffer own) override {
    PackBuffers all(size());
    if (largest_size(own) > INT_MAX / size()) {
      all.front() = std::move(own);
      all = all_to_all(std::move(all));
    } else {
      const int count = static_cast<int>(own.bytes().size());
      std::vector<int> counts(size());
      std::vector<int> starts(size() + 1);
      MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
      std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
      std::string bytes(starts.back(), '\0');
      MPI_Gatherv(own.bytes().data(), count, MPI_BYTE, bytes.data(), counts.data(), starts.data(), MPI_BYTE, 0,
                  MPI_COMM_WORLD);
      for (std::size_t from = 0; from < size(); ++from) all[from].bytes().assign(bytes, starts[from], counts[from]);
    }
    return is_root() ? std::move(all) : PackBuffers();
  }

  PackBuffer broadcast_buffer(PackBuffer own, std::size_t from) override {
    own.bytes().resize(largest_size(own));
    in_pieces(own.bytes(), [from](char* piece, int count) {
      MPI_Bcast(piece, count, MPI_BYTE, static_cast<int>(from), MPI_COMM_WORLD);
    });
    return own;
  }

  std::size_t largest_size(PackBuffer& own) { return max(static_cast<std::int64_t>(own.bytes().size())); }

  // Also finds the first process that has failed, which then tells the others why.
  std::int64_t reduce(std::int64_t value, const std::optional<std::string>& own_failure) {
    if (failure_) return value;
    const auto none = static_cast<std::int64_t>(size());
    std::array<std::int64_t, 2> least{value, own_failure ? static_cast<std::int64_t>(index()) : none};
    MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (least[1] != none) failure_ = broadcast(own_failure.value_or(""), least[1]);
    return least[0];
  }

  std::optional<std::string> failure_;
};

}  // namespace
}  // namespace hpctrace::trace

extern "C" [[gnu::visibility("default")]] hpctrace::trace::MpiWorkers* hpctrace_start_workers() {
  int provided = 0;
  int size = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return new hpctrace::trace::World(size, rank);
}
