#include "trace/packed/packed_trace.hpp"

#include "test/support/matchers.hpp"
#include "test/support/sandbox.hpp"
#include "test/unit/packed/random_trace.hpp"
#include "trace/packed/bytes.hpp"
#include "trace/packed/compression.hpp"
#include "trace/packed/decoder.hpp"
#include "trace/packed/parity.hpp"
#include "trace/packed/write_packed.hpp"

namespace hpctrace::test {
namespace {

using packed::PackedTrace;
using trace::Time;

std::vector<std::string> lines_of(trace::Trace& trace, int rank, trace::Integrity* found = nullptr) {
  Transcript transcript;
  const trace::Integrity integrity = trace.read_ranks({rank}, transcript);
  if (found != nullptr) *found = integrity;
  return std::move(transcript.lines);
}

void pack_into(const fs::path& folder, trace::Trace& trace, packed::Blocking blocking) {
  fs::create_directories(folder);
  packed::Original original = packed::Original::of(trace);
  original.blocking = blocking;
  trace::Alone alone;
  packed::write_packed(original, folder, alone);
}

TEST(PackedTrace, GivesBackEveryEventExactly) {
  const Sandbox sandbox;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const std::array<std::uint64_t, 6> sizes{0, 1, 2, 64, 700, 5000};
    RandomTrace original(seed, 2, sizes.at(seed % sizes.size()));
    const fs::path folder = sandbox.path() / std::to_string(seed);
    pack_into(folder, original, seed < 6 ? packed::Blocking{} : packed::Blocking{64, true});
    PackedTrace copy(folder);
    for (const int rank : {0, 1}) ASSERT_TRUE(lines_of(copy, rank) == lines_of(original, rank)) << seed;
    EXPECT_EQ(copy.catalog().site(7), original.catalog().site(7));
    EXPECT_EQ(copy.catalog().paths().sites(7), original.catalog().paths().sites(7));
  }
}

TEST(PackedTrace, ACopyThatDiffersIsRefused) {
  // The packed form has no room for more bits than a field declares.
  struct Overflowing final : trace::Trace {
    trace::Integrity read(trace::EventSink& /*sink*/) override { return {}; }
    trace::Integrity read_ranks(const std::vector<int>& /*ranks*/, trace::EventSink& sink) override {
      const Scalars scalars{std::uint64_t{1} << 40};
      sink.add({.type = &catalog_.add_type(core::world), .label = {}, .context = {}, .values = {scalars.data()}});
      return {};
    }
    [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override { return {{0, 1}}; }
  } original;
  const Sandbox sandbox;
  EXPECT_THAT([&] { pack_into(sandbox.path(), original, {}); },
              testing::ThrowsMessage<Error>(HasSubstr("does not read back")));
}

class PackedFiles : public testing::Test {
 protected:
  static constexpr std::uint64_t block_events = 100;
  static constexpr std::uint64_t events = 10 * block_events;

  PackedFiles() { pack_into(folder, original, {block_events, true}); }

  // How many events are lost. The test fails unless all others are as they were.
  std::uint64_t lost_with(const fs::path& file, const std::string& bytes) {
    write_file(file, bytes);
    PackedTrace copy(folder);
    trace::Integrity found;
    std::vector<std::string> lines = lines_of(copy, 0, &found);
    const std::size_t marks = std::erase_if(lines, [](const std::string& line) { return line.find(" lost_") < 20; });
    EXPECT_EQ(marks > 0, found.lost_events() > 0);
    EXPECT_EQ(found.damage.empty(), found.lost_events() == 0);
    EXPECT_EQ(lines.size(), found.events);
    EXPECT_EQ(lines.size() + found.lost_events(), events);
    auto next = whole.begin();
    for (const std::string& line : lines) next = std::find(next, whole.end(), line);
    EXPECT_TRUE(next != whole.end());
    return found.lost_events();
  }

  Sandbox sandbox;
  fs::path folder = sandbox.path() / "packed";
  fs::path blocks = folder / "events_0";
  RandomTrace original{1, 1, events};
  std::vector<std::string> whole = lines_of(original, 0);
};

TEST_F(PackedFiles, DamageCostsOnlyTheBlockThatItHits) {
  const std::string intact = read_file(blocks).value();
  std::set<std::uint64_t> losses;
  for (std::size_t step = 0; step <= 30; ++step) {
    std::string bytes = intact;
    bytes[step * (bytes.size() - 1) / 30] ^= 0x10;
    losses.insert(lost_with(blocks, bytes));
  }
  // The last byte is the index's.
  EXPECT_THAT(losses, ElementsAre(0, block_events));
}

TEST_F(PackedFiles, AFileThatIsCutGivesItsWholeBlocks) {
  const std::string intact = read_file(blocks).value();
  EXPECT_EQ(lost_with(blocks, intact.substr(0, intact.size() - 1)), 0);
  EXPECT_THAT(lost_with(blocks, intact.substr(0, intact.size() / 2)), AllOf(Gt(2 * block_events), testing::Lt(events)));
  EXPECT_EQ(lost_with(blocks, ""), events);
}

TEST_F(PackedFiles, AFileOfAnotherTraceIsNotRead) {
  pack_into(sandbox.path() / "other", original, {block_events, true});
  EXPECT_EQ(lost_with(blocks, read_file(sandbox.path() / "other/events_0").value()), events);
  Transcript nothing;
  EXPECT_THAT(PackedTrace(folder).read(nothing).damage, ElementsAre(EndsWith("is from another run")));
}

TEST_F(PackedFiles, TheMetadataSurvivesDamageInAnyOnePlace) {
  const fs::path metadata = folder / "metadata";
  const std::string intact = read_file(metadata).value();
  for (std::size_t at = 0; at + 8 <= intact.size(); at += 11) {
    write_file(metadata, std::string(intact).replace(at, 8, "99999999"));
    const PackedTrace copy(folder);
    ASSERT_EQ(copy.catalog().site(7), original.catalog().site(7)) << at;
  }
  const auto open = [&] { const PackedTrace copy(folder); };
  write_file(metadata, intact.substr(0, intact.size() / 2));
  EXPECT_THAT(open, testing::ThrowsMessage<Error>(HasSubstr("Restore it from a copy")));
  write_file(metadata, "hpctrace format 77\nsomething else");
  EXPECT_THAT(open, testing::ThrowsMessage<Error>(HasSubstr("format 77")));
}

TEST_F(PackedFiles, AWindowHasItsEventsAndNoOthers) {
  const auto time_of = [](const std::string& line) { return Time(std::stoll(line)); };
  const PackedTrace copy(folder);
  for (const auto& [first, last] : {std::pair(0, 5), {99, 100}, {250, 730}, {990, 999}}) {
    const Time from = time_of(whole.at(first));
    const Time to = time_of(whole.at(last));
    std::vector<std::string> expected = whole;
    std::erase_if(expected, [&](const std::string& line) { return time_of(line) < from || time_of(line) >= to; });
    Transcript window;
    copy.read_window(0, from, to, window);
    EXPECT_TRUE(window.lines == expected) << first;
  }
}

// The changes are made below the checksums and the compression, where only the reader's own care stops them.
class PackedFuzz : public PackedFiles {
 protected:
  void scribble(std::string& bytes) {
    for (std::size_t changes = 1 + random() % 4; changes > 0; --changes) {
      // The tables lie at the start.
      const std::size_t at = random() % (random() % 2 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 200));
      bytes.replace(at, random() % 3, 1 + random() % 10 / 9 * 10,
                    static_cast<char>(random() % 2 == 0 ? 0xff : random()));
    }
  }

  Environment environment = Environment::current();
  int rounds = std::stoi(environment.get("FUZZ_ROUNDS").value_or("300"));
  std::mt19937_64 random{std::stoul(environment.get("FUZZ_SEED").value_or("1"))};
};

TEST_F(PackedFuzz, TheDecoderGivesOnlyEventsThatReadersCanTake) {
  struct Taker final : trace::EventSink {
    void add(const trace::Event& event) override { encoder.add(event); }
    packed::TypeTable types;
    packed::Encoder encoder{types};
  } taker;
  RandomTrace source(2, 1, 150);
  source.read(taker);
  const std::string stored = taker.encoder.finish();
  packed::Cursor parts(stored);
  const std::string raw_bits(parts.text());
  const std::string columns = packed::decompress(parts.rest(), SIZE_MAX / 2).value();

  packed::Decoder decoder({taker.types, 20, 20}, 0);
  std::size_t given = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string changed = columns;
    scribble(changed);
    std::string block;
    packed::put_text(block, raw_bits.substr(0, random() % 4 == 0 ? random() % raw_bits.size() : raw_bits.size()));
    packed::compress(changed, packed::Content::noise, block);
    Time last{};
    for (decoder.open(block, {}); decoder.next(); ++given) {
      const trace::Event& event = decoder.event();
      ASSERT_TRUE(event.time >= std::exchange(last, event.time) && event.site < 20 && event.path < 20) << round;
      for (const Field& field : event.type->fields)
        ASSERT_LE(std::bit_width(event.bits(&field)) + event.text(&field).size(), 8 * field.width + changed.size());
    }
  }
  EXPECT_GT(given, 0);
}

TEST_F(PackedFuzz, TheMetadataIsReadOrRefused) {
  const fs::path metadata = folder / "metadata";
  const std::string intact = read_file(metadata).value();
  const std::size_t line = intact.find('\n') + 1;
  const std::string plain = packed::decompress(packed::without_parity(intact.substr(line)).value(), 1 << 20).value();
  int opened = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string changed = plain;
    scribble(changed);
    std::string compressed;
    packed::compress(changed, packed::Content::noise, compressed);
    write_file(metadata, intact.substr(0, line) + packed::with_parity(compressed));
    try {
      PackedTrace copy(folder);
      copy.narrow(Time(1000), Time(2000));
      struct : trace::EventSink {
        void add(const trace::Event& /*event*/) override {}
      } nowhere;
      copy.read(nowhere);
      ++opened;
    } catch (const Error&) {
      continue;
    }
  }
  EXPECT_GT(opened, 0);
}

}  // namespace
}  // namespace hpctrace::test
