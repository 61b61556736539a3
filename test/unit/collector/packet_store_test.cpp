#include "collector/sinks/packet_store.hpp"

#include <sys/resource.h>

#include <csignal>

#include "core/format/record.hpp"
#include "test/support/matchers.hpp"
#include "test/support/sandbox.hpp"

namespace hpctrace::test {
namespace {

std::uint64_t number_of(std::string_view packet) { return load<PacketHeader>(packet.data()).sequence; }

// The test says what it does.
struct SinkState {
  bool has_started = true;
  bool has_failed = false;
  double fullness = 0;
  std::size_t stored = 0;
  std::vector<std::uint64_t> received;
};

class FakeSink final : public Sink {
 public:
  explicit FakeSink(SinkState& state) : state_(state) {}
  bool try_start() override { return state_.has_started; }
  [[nodiscard]] double fullness() const override { return state_.fullness; }
  void send(std::string_view packet) override { state_.received.push_back(number_of(packet)); }
  std::size_t confirm_stored() override {
    if (state_.has_failed) throw Error("it was told to fail");
    return std::exchange(state_.stored, 0);
  }

 private:
  SinkState& state_;
};

class Store : public testing::Test {
 protected:
  // The writer has filled all packets but the open one.
  Store() {
    ring.header().opened = 4;
    for (std::uint64_t slot = 0; slot < 4; ++slot) ring.packet({slot}).header.sequence = slot;
  }

  void put(int packets) {
    while (packets-- > 0) store.put(reader.take(), reader);
  }
  std::uint64_t released() { return ring.header().released; }

  std::vector<std::uint64_t> packets_in(const std::string& files) {
    const std::string bytes = sandbox.run("cat " + files).out;
    std::vector<std::uint64_t> numbers;
    for (std::string_view rest = bytes; !rest.empty(); rest.remove_prefix(load<PacketHeader>(rest.data()).size)) {
      if (!starts_with_intact_packet(rest)) throw Error(files + " holds a broken packet");
      numbers.push_back(number_of(rest));
    }
    return numbers;
  }

  alignas(64) std::array<char, Ring::min_size> memory{};
  Ring ring = Ring::create(memory, {}, false);
  RingReader reader{ring, ClockKind::monotonic};
  Sandbox sandbox;
  NodeFolder node{sandbox.path()};
  SinkState sink;
  PacketStore store{node, [this] { return std::make_unique<FakeSink>(sink); }};
};

TEST_F(Store, APacketLeavesItsRingOnlyOnceItIsStored) {
  store.settle(true);
  put(3);
  EXPECT_FALSE(store.settle(true));
  EXPECT_EQ(released(), 0);
  sink.stored = 2;
  EXPECT_TRUE(store.settle(true));
  EXPECT_EQ(released(), 2);
  EXPECT_TRUE(store.is_busy());
  EXPECT_TRUE(store.accepts(reader));
  sink.fullness = 1.1;
  EXPECT_FALSE(store.accepts(reader));
}

TEST_F(Store, WhatAFailedSinkHadNotStoredGoesToTheFile) {
  store.settle(true);
  put(2);
  sink.stored = 1;
  store.settle(true);
  sink.has_failed = true;
  store.settle(true);
  put(1);
  store.settle(true);
  EXPECT_EQ(released(), 3);
  EXPECT_FALSE(store.is_busy());
  EXPECT_THAT(packets_in("packets-*"), ElementsAre(1, 2));
  EXPECT_THAT(read_file(node.notes()).value(), EndsWith("because it was told to fail.\n"));
}

TEST_F(Store, NoThreadWaitsForTheSinkToStart) {
  sink.has_started = false;
  store.settle(true);
  ASSERT_TRUE(store.accepts(reader));
  put(2);
  EXPECT_EQ(released(), 2);
  EXPECT_THAT(packets_in("backlog-*"), ElementsAre(0, 1));

  sink.has_started = true;
  while (store.settle(false)) {
  }
  EXPECT_THAT(sink.received, ElementsAre(0, 1));
  EXPECT_THAT(packets_in("backlog-*"), SizeIs(2));
  sink.stored = 2;
  store.settle(false);
  EXPECT_EQ(released(), 2);
  EXPECT_FALSE(store.is_busy());
  store.seal();
  EXPECT_EQ(sandbox.must("ls").out, "notes\nsealed\n");
}

TEST_F(Store, WhenPackingAFullRingWaitsForNoSinkAndItsPacketsAreStillOnDisk) {
  store.start_packing();
  store.settle(true);
  put(3);
  EXPECT_TRUE(store.settle(true));
  EXPECT_EQ(released(), 3);
  EXPECT_THAT(packets_in("backlog-*"), ElementsAre(0, 1, 2));
  sink.stored = 2;
  store.settle(true);
  EXPECT_THAT(packets_in("backlog-*"), SizeIs(3));
  EXPECT_TRUE(store.is_busy());
  sink.stored = 1;
  store.settle(true);
  EXPECT_EQ(released(), 3);
  store.seal();
  EXPECT_EQ(sandbox.must("ls").out, "notes\npacked\nsealed\n");
}

TEST_F(Store, WhenPackingWhatLeftItsRingEarlyOutlastsAFailedSink) {
  store.start_packing();
  store.settle(true);
  put(3);
  store.settle(true);
  sink.has_failed = true;
  store.settle(true);
  store.seal();
  EXPECT_THAT(packets_in("backlog-*"), ElementsAre(0, 1, 2));
}

TEST(FileSink, AFullDiskStillTakesTheCountOfWhatIsMissing) {
  const Sandbox sandbox;
  const NodeFolder node(sandbox.path());
  const std::string last = end_of_stream({}, 9, 1000, ClockKind::monotonic);
  Child([&] {
    FileSink file(node, sandbox.path() / "packets");
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const rlimit room{.rlim_cur = last.size() * 3 / 2, .rlim_max = RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &room);
    file.send(end_of_stream({}, 1, 1, ClockKind::monotonic));
    file.send(last);
    file.seal();
    return 0;
  }).wait();
  EXPECT_EQ(fs::file_size(sandbox.path() / "packets"), last.size());
  EXPECT_EQ(read_file(node.seal()), last);
}

}  // namespace
}  // namespace hpctrace::test
