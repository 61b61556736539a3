// Built with ThreadSanitizer, which sees both ends of each ring.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>
#include <map>
#include <random>
#include <thread>

#include "core/format/record_decoder.hpp"
#include "core/ring/ring_reader.hpp"
#include "core/ring/ring_writer.hpp"

namespace hpctrace {
namespace {

constexpr Event<std::uint64_t, std::int32_t, Text> sample{64, "sample", unfiltered, "number slow text"};
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";

// Now and then a gap that the record's 32 bits cannot hold.
Ticks time_of(std::uint64_t number) { return Ticks{1 + 7 * number + (number / 5000 << 33)}; }

class Writer final : public RingWriter {
 public:
  explicit Writer(Ring own, bool waits = false) : RingWriter(own, ClockKind::monotonic), waits_(waits) {}

  void write(std::uint64_t events) {
    for (const std::uint64_t end = number_ + events; number_ < end; ++number_)
      append(time_of(number_), sample, number_, static_cast<std::int32_t>(number_ / 100), letters.substr(number_ % 26));
  }
  // Waits until the ring has room for each step.
  void pass_to(std::uint32_t thread) {
    while (!end_stream(time_of(number_))) std::this_thread::yield();
    number_ = 0;
    while (!begin_stream(time_of(0), thread)) std::this_thread::yield();
  }
  void retire() { ring().header().retired.store(true, std::memory_order_release); }

  bool has_memory = true;

 private:
  bool claim(std::span<char> /*slot*/) noexcept override { return has_memory; }
  void on_filling() noexcept override {}
  bool wait_for_room(bool /*first_try*/) noexcept override {
    std::this_thread::yield();
    return waits_;
  }
  void on_unstored(std::string_view /*record*/) noexcept override { ++ring().header().dropped; }
  void on_interrupted(Ticks /*now*/) noexcept override {}

  bool waits_;
  std::uint64_t number_ = 0;
};

// What the packets of one stream have held. Each sample is checked against its number.
struct Stream {
  std::uint64_t samples = 0;
  std::uint64_t missing = 0;
  std::uint64_t next_number = 0;
  std::uint64_t events = 0;
  std::optional<std::uint64_t> last_sequence;
  bool has_ended = false;

  void add(std::string_view packet) {
    static const std::vector<EventType> types =
        parse_schema(schema_text("test", std::array<Declaration, 2>{sample, core::buffer_wait}));
    ASSERT_TRUE(starts_with_intact_packet(packet));
    const auto header = load<PacketHeader>(packet.data());
    ASSERT_FALSE(std::exchange(has_ended, (header.flags & PacketHeader::ends_stream) != 0));
    ASSERT_EQ(header.sequence, last_sequence ? *last_sequence + 1 : header.sequence);
    last_sequence = header.sequence;
    missing += header.first_event - events;
    next_number += header.first_event - events;
    events = header.first_event;
    RecordDecoder decoder;
    decoder.start_packet(packet.substr(sizeof header, header.size - sizeof header), header.first_ticks);
    for (; decoder.next([](EventId id) { return &types.at(id == sample.id ? 0 : 1); }); ++events) {
      if (decoder.id() != sample.id) continue;
      const std::uint64_t number = next_number++;
      const Values values = decoder.values();
      ASSERT_TRUE(values.scalars[0] == number && values.scalars[1] == number / 100 &&
                  values.variables[0] == letters.substr(number % 26) && decoder.ticks() == time_of(number))
          << number;
      ++samples;
    }
    ASSERT_TRUE(decoder.at_end());
    ASSERT_EQ(events, header.first_event + header.events);
  }
};

// The smallest ring: four slots, each of about 250 samples.
struct SharedRing {
  explicit SharedRing(bool overwrites = false) : ring(Ring::create(memory, {}, overwrites)) {}
  SharedRing(const SharedRing&) = delete;
  ~SharedRing() { munmap(memory.data(), memory.size()); }

  bool take_one() {
    if (reader.writer_retired()) reader.close();
    if (!reader.has_packet()) return false;
    const std::string_view packet = reader.take();
    streams[load<PacketHeader>(packet.data()).stream.thread].add(packet);
    reader.release();
    return true;
  }
  void drain() {
    while (take_one()) {
    }
  }
  const Stream& end() {
    reader.close();
    drain();
    EXPECT_TRUE(reader.is_drained() && streams[0].has_ended);
    return streams[0];
  }

  std::span<char> memory{
      static_cast<char*>(mmap(nullptr, Ring::min_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
      Ring::min_size};
  Ring ring;
  RingReader reader{ring, ClockKind::monotonic};
  std::map<std::uint32_t, Stream> streams;
};

// Writes until it is killed.
class WritingProcess {
 public:
  explicit WritingProcess(const Ring& ring) : pid_(fork()) {
    if (pid_ == 0) Writer(ring, true).write(UINT64_MAX);
  }
  WritingProcess(const WritingProcess&) = delete;
  ~WritingProcess() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

 private:
  pid_t pid_;
};

TEST(Ring, WritersThatWaitLoseNothingOverManyLaps) {
  std::deque<SharedRing> rings(4);
  std::vector<std::jthread> writers;
  writers.reserve(rings.size());
  for (SharedRing& shared : rings) {
    writers.emplace_back([&] {
      Writer writer(shared.ring, true);
      writer.write(10'000);
      writer.retire();
    });
  }
  for (std::minstd_rand random(1); !std::ranges::all_of(rings, [](auto& one) { return one.reader.is_drained(); });) {
    if (!rings.at(random() % rings.size()).take_one()) std::this_thread::yield();
  }
  for (SharedRing& shared : rings) {
    EXPECT_EQ(shared.streams[0].samples, 10'000);
    EXPECT_GT(shared.ring.header().opened, 5 * shared.ring.slot_count());
  }
}

TEST(Ring, FullRingDropsAndCountsExactly) {
  SharedRing shared;
  Writer writer(shared.ring);
  writer.write(3000);
  shared.drain();
  writer.write(3000);
  const Stream& stream = shared.end();
  EXPECT_EQ(stream.samples + stream.missing, 6000);
  // It kept its four slots, and then the three that were freed.
  EXPECT_EQ(stream.last_sequence, 7);
  EXPECT_GT(stream.missing, 3000);
}

TEST(Ring, SlotWithoutMemoryDropsAndCounts) {
  SharedRing shared;
  Writer writer(shared.ring);
  writer.has_memory = false;
  writer.write(600);
  EXPECT_EQ(shared.ring.header().opened, 1);
  writer.has_memory = true;
  writer.write(5);
  const Stream& stream = shared.end();
  EXPECT_EQ(stream.samples + stream.missing, 605);
  EXPECT_GT(stream.missing, 300);
  EXPECT_EQ(stream.last_sequence, 2);
}

TEST(Ring, FlightRecorderKeepsTheLastRecords) {
  SharedRing shared(true);
  Writer(shared.ring).write(10'000);
  EXPECT_FALSE(shared.reader.has_packet());
  const Stream& stream = shared.end();
  EXPECT_EQ(stream.next_number, 10'000);
  EXPECT_GT(stream.missing, 9000);
  EXPECT_GT(stream.samples, 400);
}

TEST(Ring, PassesFromThreadToThread) {
  SharedRing shared;
  const auto events_of = [](std::uint32_t thread) { return 1 + thread * thread % 300; };
  const std::jthread writing([&] {
    Writer writer(shared.ring, true);
    for (std::uint32_t thread = 0; thread < 200; ++thread) {
      if (thread > 0) writer.pass_to(thread);
      writer.write(events_of(thread));
    }
    writer.retire();
  });
  while (!shared.reader.is_drained()) {
    if (!shared.take_one()) std::this_thread::yield();
  }
  ASSERT_EQ(shared.streams.size(), 200);
  for (const auto& [thread, stream] : shared.streams) {
    EXPECT_TRUE(stream.samples == events_of(thread) && stream.missing == 0 && stream.has_ended) << thread;
  }
}

TEST(Ring, KilledWriterLeavesOnlyWholeRecords) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    SharedRing shared;
    {
      const WritingProcess process(shared.ring);
      while (shared.streams[0].samples <= 300 * round) {
        if (!shared.take_one()) std::this_thread::yield();
      }
    }
    const std::uint64_t before = shared.streams[0].samples;
    EXPECT_GE(shared.end().samples, before);
    EXPECT_EQ(shared.streams[0].missing, 0);
  }
}

TEST(Ring, SecondReaderGoesOnWhereTheFirstDied) {
  SharedRing shared;
  Writer(shared.ring).write(700);
  ASSERT_TRUE(shared.take_one());
  shared.reader.take();
  shared.reader = RingReader(shared.ring, ClockKind::monotonic);
  EXPECT_EQ(shared.end().samples, 700);
}

TEST(Ring, SnapshotOfALiveRingHoldsNoTornPacket) {
  SharedRing shared(true);
  const WritingProcess process(shared.ring);
  for (int checked = 0; checked < 200;) {
    const std::string packets = snapshot(shared.ring, ClockKind::monotonic, Depth::all);
    for (std::string_view rest = packets; !rest.empty(); ++checked) {
      ASSERT_NO_FATAL_FAILURE(Stream().add(rest));
      rest.remove_prefix(load<PacketHeader>(rest.data()).size);
    }
  }
}

TEST(Ring, StrayWritesCannotLeadTheReaderOutside) {
  std::minstd_rand random(1);
  for (int round = 0; round < 40; ++round) {
    SharedRing shared(random() % 2 == 0);
    Writer(shared.ring).write(700);
    const auto scribble = [&](void* start, std::size_t size) {
      std::generate_n(static_cast<char*>(start), size, [&] { return static_cast<char>(random()); });
    };
    scribble(&shared.ring.header(), random() % sizeof(RingHeader));
    scribble(&shared.ring.packet({random() % 4}), sizeof(PacketState));
    EXPECT_LE(snapshot(shared.ring, ClockKind::monotonic, Depth::all).size(), Ring::min_size);
    shared.reader.close();
    std::size_t bytes = 0;
    for (; shared.reader.has_packet() && bytes < 2 * Ring::min_size; shared.reader.release()) {
      const std::string_view packet = shared.reader.take();
      ASSERT_TRUE(starts_with_intact_packet(packet));
      bytes += packet.size();
    }
    EXPECT_LE(bytes, Ring::min_size);
  }
}

TEST(Ring, RingOfAnEarlierReleaseIsStillRead) {
  SharedRing shared;
  Writer(shared.ring).write(700);
  shared.ring.header().layout = 1;
  for (std::uint64_t slot = 0; slot < shared.ring.slot_count(); ++slot) shared.ring.packet({slot}).header = {};
  shared.reader = RingReader(Ring::attach(shared.memory), ClockKind::monotonic);
  EXPECT_EQ(shared.end().samples, 700);
}

TEST(Ring, PendingRecordCountsOnlyIfItStandsAtTheEnd) {
  constexpr Event<std::uint64_t> open_call{65, "open_call", unfiltered, "number"};
  SharedRing shared;
  Writer writer(shared.ring);
  const auto events_in_copy = [&] {
    const std::string packet = snapshot(shared.ring, ClockKind::monotonic, Depth::open_packets);
    EXPECT_TRUE(starts_with_intact_packet(packet));
    return load<PacketHeader>(packet.data()).events;
  };
  writer.write(2);
  writer.set_pending(Ticks{100}, open_call, 7);
  writer.write(1);
  EXPECT_EQ(events_in_copy(), 4);
  writer.clear_pending();
  EXPECT_EQ(events_in_copy(), 3);

  writer.set_pending(Ticks{200}, open_call, 8);
  shared.reader.close();
  const std::string_view last = shared.reader.take();
  EXPECT_TRUE(starts_with_intact_packet(last));
  EXPECT_EQ(load<std::uint64_t>(last.data() + last.size() - sizeof(std::uint64_t)), 8);
  EXPECT_EQ(load<PacketHeader>(shared.reader.take().data()).first_event, 4);
}

}  // namespace
}  // namespace hpctrace
