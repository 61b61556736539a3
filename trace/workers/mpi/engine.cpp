#include "trace/workers/engine.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>

namespace hpctrace::trace {
namespace {

Engine::World start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  Engine::World world{};
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  return world;
}

// MPI counts in ints.
template <class Bytes, class Post>
void post_in_pieces(Bytes& bytes, std::size_t peer, Post post, std::vector<MPI_Request>& requests) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    post(bytes.data() + at, static_cast<int>(std::min(piece, bytes.size() - at)), MPI_BYTE, static_cast<int>(peer), 0,
         MPI_COMM_WORLD, &requests.emplace_back());
  }
}

std::vector<std::string> exchange(const std::vector<std::string>& outgoing) {
  std::vector<std::uint64_t> sizes_out(outgoing.size());
  std::vector<std::uint64_t> sizes_in(outgoing.size());
  std::ranges::transform(outgoing, sizes_out.begin(), &std::string::size);
  MPI_Alltoall(sizes_out.data(), 1, MPI_UINT64_T, sizes_in.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  std::vector<std::string> incoming(outgoing.size());
  std::vector<MPI_Request> requests;
  for (std::size_t peer = 0; peer < incoming.size(); ++peer) {
    incoming[peer].resize(sizes_in[peer]);
    post_in_pieces(incoming[peer], peer, MPI_Irecv, requests);
  }
  for (std::size_t peer = 0; peer < outgoing.size(); ++peer) post_in_pieces(outgoing[peer], peer, MPI_Isend, requests);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  return incoming;
}

}  // namespace
}  // namespace hpctrace::trace

extern "C" [[gnu::visibility("default")]] const hpctrace::trace::Engine hpctrace_engine{
    .start = hpctrace::trace::start, .exchange = hpctrace::trace::exchange, .stop = [] { MPI_Finalize(); }};
