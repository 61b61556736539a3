// Built with ThreadSanitizer: several writers, each with its own small ring, and one reader.
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <thread>

#include "core/format/record_decoder.hpp"
#include "core/ring/ring_reader.hpp"
#include "core/ring/ring_writer.hpp"

namespace hpctrace {
namespace {

constexpr Event<std::uint64_t, std::int32_t, Text> sample{first_omp_event, "sample", unfiltered, "number slow text"};
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";

class Writer final : public RingWriter {
 public:
  Writer(Ring own, bool waits) : RingWriter(own, ClockKind::monotonic), waits_(waits) {}

  void write(std::uint64_t events) {
    for (std::uint64_t i = 0; i < events; ++i)
      append(time_of(i), sample, i, static_cast<std::int32_t>(i / 100), letters.substr(i % 26));
    ring().header().retired.store(true, std::memory_order_release);
  }
  // Now and then a gap that the record's 32 bits cannot hold.
  static Ticks time_of(std::uint64_t number) { return Ticks{1 + 7 * number + (number / 5000 << 33)}; }

 private:
  void on_filling() noexcept override {}
  bool wait_for_room(bool /*first_try*/) noexcept override {
    std::this_thread::yield();
    return waits_;
  }
  void on_unstored(std::string_view /*record*/) noexcept override { ++ring().header().dropped; }
  void on_interrupted(Ticks /*now*/) noexcept override {}

  bool waits_;
};

struct Stream {
  std::vector<std::uint64_t> memory = std::vector<std::uint64_t>(Ring::min_size / 8 + 8);
  Ring ring = Ring::create({aligned(), Ring::min_size}, {}, false);
  RingReader reader{ring, ClockKind::monotonic};
  std::uint64_t samples = 0;
  std::uint64_t events = 0;
  std::uint64_t missing = 0;
  std::uint64_t next_number = 0;

  char* aligned() {
    return reinterpret_cast<char*>(memory.data()) + (64 - std::bit_cast<std::uintptr_t>(memory.data()) % 64);
  }
};

void check_packet(std::string_view packet, Stream& stream) {
  static const std::vector<EventType> types =
      parse_schema(schema_text("test", std::array<Declaration, 2>{sample, core::buffer_wait}));
  ASSERT_TRUE(starts_with_intact_packet(packet));
  const auto header = load<PacketHeader>(packet.data());
  stream.missing += header.first_event - stream.events;
  stream.next_number += header.first_event - stream.events;
  stream.events = header.first_event;
  RecordDecoder decoder;
  decoder.start_packet(packet.substr(sizeof header), header.first_ticks);
  for (; decoder.next([](EventId id) { return &types.at(id == sample.id ? 0 : 1); }); ++stream.events) {
    if (decoder.id() != sample.id) continue;
    const std::uint64_t number = stream.next_number++;
    const Values values = decoder.values();
    ASSERT_TRUE(values.scalars[0] == number && values.scalars[1] == number / 100 &&
                values.variables[0] == letters.substr(number % 26) && decoder.ticks() == Writer::time_of(number))
        << number;
    ++stream.samples;
  }
  ASSERT_TRUE(decoder.at_end());
  ASSERT_EQ(stream.events, header.first_event + header.events);
}

std::deque<Stream> stress(std::uint64_t events, bool writers_wait) {
  std::deque<Stream> streams(6);
  std::vector<std::jthread> writers;
  writers.reserve(streams.size());
  for (Stream& stream : streams) writers.emplace_back([&] { Writer(stream.ring, writers_wait).write(events); });
  for (std::minstd_rand random(1);
       !std::ranges::all_of(streams, [](const Stream& one) { return one.reader.is_drained(); });) {
    Stream& stream = streams.at(random() % streams.size());
    if (stream.reader.writer_retired()) stream.reader.close();
    if (!stream.reader.has_packet()) continue;
    check_packet(stream.reader.take(), stream);
    stream.reader.release();
  }
  return streams;
}

TEST(Ring, WritersThatWaitLoseNothing) {
  for (const Stream& stream : stress(40'000, true)) EXPECT_EQ(stream.samples, 40'000);
}

TEST(Ring, WhatIsDroppedIsCountedExactly) {
  for (const Stream& stream : stress(40'000, false)) EXPECT_EQ(stream.samples + stream.missing, 40'000);
}

}  // namespace
}  // namespace hpctrace
