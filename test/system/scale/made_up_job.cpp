// made_up_job DIR RANKS THREADS STEPS [packed]. Writes the raw data of a job that is too large to run here. With
// `packed`, it is as --store packed leaves it.
//
// Each step of 1 ms has a parallel loop, an exchange of 4 KiB with both neighbours in a ring, and an MPI_Allreduce.
// A thread's part of the loop takes 500 to 550 us, but 800 on the last thread of rank RANKS / 3. A node has 32 ranks,
// and the wall clock of node N is N ms ahead. A step is 18 + 6 x THREADS events on each rank.
#include <fmt/format.h>

#include <deque>

#include "core/events/core.hpp"
#include "core/events/mpi.hpp"
#include "core/events/openmp.hpp"
#include "core/format/schema.hpp"
#include "core/job/trace_folder.hpp"
#include "test/system/scale/made_up_stream.hpp"

namespace hpctrace::test {
namespace {

using I32 = std::int32_t;
using U64 = std::uint64_t;

constexpr unsigned base = pmpi::first_call_event;
// clang-format off
constexpr Event<Hex64, I32, Hex64, I32, I32, Hex64, Site> isend_enter{base + 0, "MPI_Isend_enter", "point-to-point", "buf count datatype dest tag comm site"};
constexpr Event<I32, Hex64, U64> isend_exit{base + 1, "MPI_Isend_exit", "point-to-point", "return_value request sent_bytes"};
constexpr Event<Hex64, I32, Hex64, I32, I32, Hex64, Site> irecv_enter{base + 2, "MPI_Irecv_enter", "point-to-point", "buf count datatype source tag comm site"};
constexpr Event<I32, Hex64> irecv_exit{base + 3, "MPI_Irecv_exit", "point-to-point", "return_value request"};
constexpr Event<I32, Site, List> waitall_enter{base + 4, "MPI_Waitall_enter", "point-to-point", "count site requests"};
constexpr Event<I32> waitall_exit{base + 5, "MPI_Waitall_exit", "point-to-point", "return_value"};
constexpr Event<Hex64, Hex64, I32, Hex64, Hex64, Hex64, Site> allreduce_enter{base + 6, "MPI_Allreduce_enter", "collective", "sendbuf recvbuf count datatype op comm site"};
constexpr Event<I32, U64, U64> allreduce_exit{base + 7, "MPI_Allreduce_exit", "collective", "return_value sent_bytes received_bytes"};
// clang-format on
constexpr auto calls = std::to_array<Declaration>(
    {isend_enter, isend_exit, irecv_enter, irecv_exit, waitall_enter, waitall_exit, allreduce_enter, allreduce_exit});

constexpr int ranks_per_node = 32;
constexpr U64 us = 1000;
constexpr U64 step_length = 1000 * us;
constexpr U64 start = 1000 * us;
constexpr U64 halo_bytes = 4096;
constexpr Hex64 world{0x4400'0000};
constexpr Hex64 doubles{0x4c00'080b};
constexpr Hex64 buffer{0x7000'0000};

struct Job {
  int ranks;
  std::uint32_t threads;
  U64 steps;
  bool is_packed;

  [[nodiscard]] U64 loop_end(int rank, std::uint32_t thread, U64 step) const {
    U64 mixed = (step << 32 | bits_of(rank) << 8 | thread) * 0x9e37'79b9'7f4a'7c15;
    mixed = (mixed ^ mixed >> 29) * 0xbf58'476d'1ce4'e5b9;
    const bool is_slow = rank == ranks / 3 && thread == threads - 1;
    return start + step * step_length + (is_slow ? 800 * us : 500 * us + (mixed >> 32) % (50 * us));
  }
  [[nodiscard]] U64 region_end(int rank, U64 step) const {
    U64 last = 0;
    for (std::uint32_t thread = 0; thread < threads; ++thread) last = std::max(last, loop_end(rank, thread, step));
    return last + us;
  }
};

void write_definitions(const Job& job, int rank, const std::string& host, MadeUpStream& stream) {
  static const std::string schema = schema_text(omp::provider, omp::events) +
                                    schema_text(pmpi::provider, pmpi::events) + schema_text(pmpi::provider, calls);
  for (std::size_t at = 0; at < schema.size(); at += max_variable_bytes)
    stream.add(0, core::schema, Text(schema).substr(at));
  const std::int64_t wall_time = 1'700'000'000'000'000'000 + std::int64_t{rank / ranks_per_node} * 1'000'000;
  stream.add(0, core::process_start, 1000 + rank, job.ranks, 0, 0, wall_time, host, "made_up");
  stream.add(1, core::world, rank, job.ranks);
  stream.add(2, pmpi::constants, -2, -1, -1, -3);
  stream.add(3, pmpi::comm_members, 0, 0, 1, job.ranks);
  stream.add(4, pmpi::comm_defined, world, Hex64{}, "MPI_COMM_WORLD");
  stream.add(5, pmpi::comm_named, world, "MPI_COMM_WORLD");
  stream.add(start + job.steps * step_length, core::process_end);
}

void write_region(const Job& job, int rank, U64 step, std::deque<MadeUpStream>& threads) {
  const U64 begin = start + step * step_length;
  const U64 end = job.region_end(rank, step);
  threads[0].add(begin, omp::parallel_enter, step + 1, job.threads, Site{0x1000});
  for (std::uint32_t thread = 0; thread < job.threads; ++thread) {
    MadeUpStream& stream = threads[thread];
    const U64 done = job.loop_end(rank, thread, step);
    stream.add(begin + us, omp::implicit_task_enter, step + 1, thread, job.threads);
    stream.add(begin + 2 * us, omp::work_enter, omp::WorkKind{10}, 1000, Site{0x1010});
    stream.add(done - 100, omp::work_exit);
    stream.add(done, omp::barrier_enter, omp::BarrierKind{9}, Site{0x1000});
    stream.add(end - 200, omp::barrier_exit);
    stream.add(end - 100, omp::implicit_task_exit);
  }
  threads[0].add(end, omp::parallel_exit, step + 1);
}

void write_exchange(const Job& job, int rank, U64 step, MadeUpStream& stream) {
  static constexpr std::array<U64, 4> requests{1, 2, 3, 4};
  const std::array peers{(rank + job.ranks - 1) % job.ranks, (rank + 1) % job.ranks};
  U64 time = job.region_end(rank, step);
  const auto next = [&time] { return time += 200; };
  for (const int side : {0, 1}) {
    stream.add(next(), irecv_enter, buffer, 512, doubles, peers.at(side), side, world, Site{0x2000});
    stream.add(next(), irecv_exit, 0, Hex64{requests.at(side)});
  }
  for (const int side : {0, 1}) {
    stream.add(next(), isend_enter, buffer, 512, doubles, peers.at(side), 1 - side, world, Site{0x2010});
    stream.add(next(), isend_exit, 0, Hex64{requests.at(2 + side)}, halo_bytes);
  }
  stream.add(next(), waitall_enter, 4, Site{0x2020}, requests);
  for (const int peer : peers) time = std::max(time, job.region_end(peer, step) + 4 * us);
  for (const int side : {0, 1})
    stream.add(time, pmpi::request_completed, Hex64{requests.at(side)}, {}, peers.at(side), side, halo_bytes);
  for (const int side : {2, 3}) stream.add(time, pmpi::request_completed, Hex64{requests.at(side)}, {}, 0, 0, 0);
  stream.add(next(), waitall_exit, 0);
  stream.add(next(), allreduce_enter, buffer, buffer, 1, doubles, Hex64{3}, world, Site{0x3000});
  stream.add(start + (step + 1) * step_length - us, allreduce_exit, 0, 8, 8);
}

void write_rank(const Job& job, int rank, const std::string& host, MadeUpFile& file) {
  const U64 process = bits_of(rank) + 1;
  MadeUpStream definitions(file, {process, rank, definitions_thread});
  write_definitions(job, rank, host, definitions);
  definitions.end(job.threads);
  std::deque<MadeUpStream> threads;
  for (std::uint32_t thread = 0; thread < job.threads; ++thread)
    threads.emplace_back(file, StreamId{process, rank, thread});
  for (U64 step = 0; step < job.steps; ++step) {
    write_region(job, rank, step, threads);
    write_exchange(job, rank, step, threads[0]);
  }
  for (MadeUpStream& thread : threads) thread.end(0);
}

void write_job(const TraceFolder& folder, const Job& job) {
  for (int first = 0; first < job.ranks; first += ranks_per_node) {
    const std::string host = fmt::format("node{:04}", first / ranks_per_node);
    if (!folder.claim_node("made up", "made up", host)) throw Error(folder.path().string() + " is taken.");
    MadeUpFile file(folder.node(host), job.is_packed);
    for (int rank = first; rank < std::min(first + ranks_per_node, job.ranks); ++rank)
      write_rank(job, rank, host, file);
  }
}

}  // namespace
}  // namespace hpctrace::test

int main(int argc, char** argv) {
  using namespace hpctrace;
  try {
    if (argc != 5 && (argc != 6 || std::string_view(argv[5]) != "packed"))
      throw Error("usage: made_up_job DIR RANKS THREADS STEPS [packed]");
    test::write_job(TraceFolder(argv[1]), {std::stoi(argv[2]), static_cast<std::uint32_t>(std::stoul(argv[3])),
                                           std::stoul(argv[4]), argc == 6});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
