// replay_node PREFIX TRACE DIR RANKS SECONDS ctf|packed. What it costs a node to store RANKS ranks like those of TRACE.
//
// Each rank's ring gets the raw packets of TRACE's busiest thread, over and over, at the pace at which they were
// recorded. The collector's own store sends them through LTTng to DIR. It prints, as JSON, the processor time of that
// and of LTTng's daemons, without the filling of the rings.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "collector/sinks/lttng_sink.hpp"
#include "collector/sinks/packet_store.hpp"
#include "core/job/collector_start.hpp"
#include "trace/raw/packet_index.hpp"

namespace hpctrace::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Recording {
  std::vector<std::pair<PacketHeader, std::string>> packets;
  double seconds_a_packet = 0;
};

Recording busiest_stream(const TraceFolder& trace) {
  if (trace.nodes().empty()) throw Error(trace.path().string() + " has no raw data. Record it with --keep-raw.");
  const raw::PacketIndex index(trace.nodes().front());
  const raw::Stream* busiest = nullptr;
  for (const auto& [process, streams] : index.processes()) {
    for (const auto& [thread, stream] : streams) {
      if (busiest == nullptr || stream.size() > busiest->size()) busiest = &stream;
    }
  }
  Recording recording;
  for (const auto& [sequence, packet] : busiest != nullptr ? *busiest : raw::Stream())
    recording.packets.emplace_back(packet.header(), packet.records());
  // The first has the start-up, and the last two are not full.
  if (recording.packets.size() < 6) throw Error("the trace is too short to replay");
  recording.packets = {recording.packets.begin() + 1, recording.packets.end() - 2};
  const auto [first, last] = index.clock_samples().value_or(std::pair<ClockSample, ClockSample>());
  const double tick =
      1e-9 * static_cast<double>(last.monotonic - first.monotonic) / static_cast<double>(last.ticks - first.ticks);
  const auto ticks = recording.packets.back().first.first_ticks - recording.packets.front().first.first_ticks;
  recording.seconds_a_packet = tick * static_cast<double>(ticks) / static_cast<double>(recording.packets.size() - 1);
  return recording;
}

class Rank {
 public:
  explicit Rank(int rank) : ring_(Ring::create(memory_, {bits_of(rank) + 1, rank, 0}, false)), offset_(bits_of(rank)) {}

  // Returns how many events it has added.
  std::uint64_t fill_up_to(std::uint64_t packets, const Recording& recording) {
    std::uint64_t events = 0;
    for (; filled_ < packets && filled_ + 1 - ring_.header().released < ring_.slot_count(); ++filled_) {
      const auto& [header, records] = recording.packets[(filled_ + offset_) % recording.packets.size()];
      PacketState& state = ring_.packet({filled_});
      std::ranges::copy(records, state.records());
      state.header.sequence = filled_;
      state.committed = records.size() + header.events * Committed::one_event;
      events += header.events;
    }
    ring_.header().opened = filled_ + 1;
    return events;
  }

 private:
  alignas(64) std::array<char, Ring::header_size + 16 * max_packet_size> memory_{};
  Ring ring_;
  std::uint64_t offset_;
  std::uint64_t filled_ = 0;

 public:
  RingReader reader{ring_, ClockKind::monotonic};
};

double processor_seconds(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// As the collector does, which looks each 0.1 s.
void replay(const Recording& recording, std::deque<Rank>& ranks, Seconds length, PacketStore& store) {
  while (store.settle(true), store.is_starting()) std::this_thread::sleep_for(5ms);
  std::uint64_t events = 0;
  double own = 0;
  const Clock::time_point start = Clock::now();
  for (Seconds now{}; now < length; now = Clock::now() - start) {
    for (double phase = 0; Rank & rank : ranks) {
      phase += 1.0 / static_cast<double>(ranks.size());
      events +=
          rank.fill_up_to(static_cast<std::uint64_t>(now.count() / recording.seconds_a_packet + phase), recording);
    }
    own -= processor_seconds(RUSAGE_SELF);
    for (Rank& rank : ranks) {
      while (rank.reader.has_packet()) {
        while (!store.accepts(rank.reader) && !store.settle(true)) std::this_thread::sleep_for(1ms);
        if (store.accepts(rank.reader)) store.put(rank.reader.take(), rank.reader);
      }
    }
    std::this_thread::sleep_until(start + now + 100ms);
    store.settle(true);
    own += processor_seconds(RUSAGE_SELF);
  }
  const double seconds = Seconds(Clock::now() - start).count();
  while (store.settle(false), store.is_busy()) std::this_thread::sleep_for(1ms);
  store.seal();
  while (wait(nullptr) > 0) {
  }
  fmt::print("{{\"seconds\": {}, \"events\": {}, \"collector\": {}, \"daemons\": {}}}\n", seconds, events, own,
             processor_seconds(RUSAGE_CHILDREN));
}

void run(std::span<char*> arguments) {
  // As in the collector: the daemons' children close that descriptor, and we must be the one to reap them.
  dup2(STDERR_FILENO, collector_lock_descriptor);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Recording recording = busiest_stream(TraceFolder(arguments[2]));
  std::deque<Rank> ranks;
  for (int rank = 0; rank < std::stoi(arguments[4]); ++rank) ranks.emplace_back(rank);
  std::string home = "/dev/shm/hpctrace-replay-XXXXXX";
  if (mkdtemp(home.data()) == nullptr) fail_on("create", home);
  const NodeFolder node(fs::absolute(arguments[3]));
  fs::create_directories(node.path());
  PacketStore store(node, [&] {
    return std::make_unique<LttngSink>(Installation(arguments[1]), fs::path(home) / "home", node.path() / "lttng");
  });
  if (std::string_view(arguments[6]) == "packed") store.start_packing();
  replay(recording, ranks, Seconds(std::stod(arguments[5])), store);
  fs::remove_all(home);
}

}  // namespace
}  // namespace hpctrace::test

int main(int argc, char** argv) {
  try {
    if (argc != 7) throw hpctrace::Error("usage: replay_node PREFIX TRACE DIR RANKS SECONDS ctf|packed");
    hpctrace::test::run({argv, static_cast<std::size_t>(argc)});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
