// Damaged and hostile traces. FUZZ_ROUNDS and FUZZ_SEED make the fuzzing longer and different.
#include <fmt/format.h>

#include <random>

#include "core/format/packet.hpp"
#include "core/format/record.hpp"
#include "test/support/job.hpp"
#include "trace/ctf/layout.hpp"

namespace hpctrace::test {
namespace {

using Span = std::pair<std::size_t, std::size_t>;  // Offset and size.

fs::path packets_file(const Sandbox& sandbox) {
  const std::string found = sandbox.must("find trace/raw -name packets_0").out;
  return sandbox.path() / found.substr(0, found.find('\n'));
}

void edit(const fs::path& file, const std::function<void(std::string&)>& change) {
  std::string bytes = read_file(file).value_or("");
  change(bytes);
  write_file(file, bytes);
}

// LTTng pads its file with stale bytes, which may hold the beginning of a packet.
std::vector<Span> raw_packets(std::string_view bytes) {
  std::vector<Span> found;
  for (std::size_t at = 0; (at = bytes.find(packet_magic, at)) != std::string::npos; at += packet_magic.size()) {
    if (starts_with_intact_packet(bytes.substr(at))) found.emplace_back(at, load<PacketHeader>(&bytes[at]).size);
  }
  return found;
}

void mend_checksum(std::string& bytes, Span packet, std::size_t checksum_at, std::size_t checked_from) {
  store(&bytes[packet.first + checksum_at],
        checksum(std::string_view(bytes).substr(packet.first + checked_from, packet.second - checked_from)));
}

void mend_raw(std::string& bytes, Span packet) {
  mend_checksum(bytes, packet, offsetof(PacketHeader, checksum), offsetof(PacketHeader, size));
}

// The line of a metadata file that our reader takes: "/* hpctrace format VERSION CHECKSUM JSON */".
void edit_description(const fs::path& metadata, const std::function<void(std::string&)>& change) {
  edit(metadata, [&](std::string& text) {
    const std::size_t begin = text.find('{');
    const std::size_t end = text.find(" */\n", begin);
    std::string description = text.substr(begin, end - begin);
    change(description);
    text = fmt::format("/* CTF 1.8 */\n/* hpctrace format 2 {} {}{}", checksum(description), description,
                       text.substr(end));
  });
}

std::int64_t sends_in(const json& report) { return rows(report["calls"], {{"name", "MPI_Send"}}).at(0)["count"]; }

const JobOptions long_trace{.ranks = 1, .options = "--keep-raw", .arguments = "many_calls"};

TEST(Damage, ABrokenRawPacketCostsOnlyItself) {
  const Job job("long_runs", long_trace);
  std::uint32_t events = 0;
  edit(packets_file(job), [&](std::string& bytes) {
    const Span middle = raw_packets(bytes).at(raw_packets(bytes).size() / 2);
    events = load<PacketHeader>(&bytes[middle.first]).events;
    bytes[middle.first + middle.second / 2] ^= 1;
  });
  job.must("rm -r trace/ctf trace/raw/keep && hpctrace finish trace && test -d trace/raw");
  const json report = job.report();
  EXPECT_EQ(report["lost"], json::array({{{"rank", 0}, {"thread", 0}, {"events", events}}}));
  EXPECT_NEAR(sends_in(report), 3000000 - events / 2.0, 1);
  EXPECT_THAT(report["flaws"].dump(), HasSubstr("packets_0 has a broken packet at byte"));
  EXPECT_THAT(job.must("hpctrace report trace").out, StartsWith(fmt::format("{} events lost", events)));
  EXPECT_THAT(job.must("grep -aoE '[0-9]+ events lost' trace/ctf/rank_0").out,
              EndsWith(fmt::format("{} events lost\n", events)));
}

TEST(Damage, ATruncatedFileYieldsItsIntactPackets) {
  const Job job("long_runs", long_trace);
  const std::int64_t events = job.report()["events"];
  for (const fs::path& file : {job.path() / "trace/ctf/rank_0", packets_file(job)})
    fs::resize_file(file, fs::file_size(file) / 2);
  const json finished = job.report();
  EXPECT_NEAR(sends_in(finished), 1500000, 100000);
  EXPECT_EQ(finished["events"].get<std::int64_t>() + finished["lost_events"].get<std::int64_t>(), events);
  EXPECT_THAT(finished["flaws"].dump(), HasSubstr("rank_0 is cut short"));

  job.must("rm -r trace/ctf");
  const json raw = job.report();
  EXPECT_GT(sends_in(raw), 0);
  EXPECT_THAT(raw["flaws"].dump(), HasSubstr("Damage: "));
}

TEST(Damage, ANewerFormatIsRefusedByName) {
  const Job job("hybrid", {.options = "--keep-raw"});
  job.must("sed -i 's/hpctrace format 4 /hpctrace format 7 /' trace/ctf/metadata");
  EXPECT_THAT(job.run("hpctrace report trace").err, HasSubstr("is in trace format 7"));
  edit(packets_file(job), [](std::string& bytes) {
    const Span first = raw_packets(bytes).front();
    store(&bytes[first.first + offsetof(PacketHeader, version)], std::uint16_t{8});
    mend_raw(bytes, first);
  });
  EXPECT_THAT(job.run("rm -r trace/ctf; hpctrace finish trace").err, HasSubstr("is in trace format 8"));
}

// As the first formats were written: the metadata has no checksums of the files.
void forget_checksums(const fs::path& metadata) {
  edit_description(metadata, [](std::string& text) {
    json description = json::parse(text);
    description.erase("checksums");
    description.erase("tsdl_checksum");
    text = description.dump();
  });
}

// Each case changes a fresh copy of the trace, beside which lies another run of the same program.
class InterruptedCopy : public testing::Test {
 protected:
  InterruptedCopy() { job.must("mv trace other && " + tracing("stored", options)); }

  Result report_after(const std::string& change) {
    job.must("rm -rf copy && cp -r trace copy && " + change);
    return job.run("hpctrace report --json copy");
  }
  std::string flaws_after(const std::string& change) { return json::parse(report_after(change).out)["flaws"].dump(); }

  const JobOptions options{.options = "--keep-raw", .arguments = "meet"};
  const Job job{"stored", options};
};

TEST_F(InterruptedCopy, AFileOfAnotherRankOrRunGivesNoEvents) {
  for (const std::string source : {"trace/ctf/rank_0", "other/ctf/rank_1"}) {
    const json report = json::parse(report_after("cp " + source + " copy/ctf/rank_1").out);
    EXPECT_THAT(report["flaws"].dump(), HasSubstr("rank_1 is from another rank or run"));
    EXPECT_THAT(rows(report["calls"], {{"rank", 1}}), IsEmpty());
    EXPECT_THAT(rows(report["calls"], {{"rank", 0}}), SizeIs(3));
  }
  EXPECT_THAT(flaws_after("cp other/ctf/metadata copy/ctf"), HasSubstr("rank_0 is from another rank or run"));
  // Finishing does not take the metadata's word, and mends it from the raw data.
  EXPECT_EQ(flaws_after("cp other/ctf/rank_1 copy/ctf && hpctrace finish copy"), "[]");
  forget_checksums(job.path() / "trace/ctf/metadata");
  EXPECT_EQ(flaws_after("true"), "[]");
  EXPECT_THAT(flaws_after("cp copy/ctf/rank_0 copy/ctf/rank_1"), HasSubstr("rank_1 is from another rank or run"));
}

TEST_F(InterruptedCopy, MetadataThatIsCutAnywhereIsNoticed) {
  job.must("rm -r trace/raw trace/hpctrace.xml");
  const fs::path metadata = job.path() / "trace/ctf/metadata";
  for (const bool is_old : {false, true}) {
    if (is_old) forget_checksums(metadata);
    const std::string text = read_file(metadata).value();
    const std::size_t tsdl = text.find(" */\n\n") + 3;
    for (const std::size_t size : {std::size_t{0}, std::size_t{9}, tsdl / 2, tsdl - 1}) {
      EXPECT_THAT(report_after(fmt::format("truncate -s {} copy/ctf/metadata", size)).err,
                  HasSubstr("metadata is missing or damaged"));
    }
    for (const std::size_t size : {tsdl, (tsdl + text.size()) / 2, text.rfind("\nevent {"), text.size() - 1}) {
      EXPECT_THAT(flaws_after(fmt::format("truncate -s {} copy/ctf/metadata", size)),
                  HasSubstr("metadata is cut short"));
    }
  }
  EXPECT_THAT(report_after("rm copy/ctf/metadata").err, HasSubstr("metadata is missing or damaged"));
}

TEST_F(InterruptedCopy, RawDataNeedsNoOwnerButMustBeOfOneRun) {
  job.must("rm -r trace/ctf trace/hpctrace.xml trace/raw/keep trace/raw/owner");
  EXPECT_EQ(flaws_after("true"), "[]");
  EXPECT_EQ(flaws_after("hpctrace finish copy && test -d copy/ctf -a -d copy/raw"), "[]");
  EXPECT_THAT(flaws_after("cp -r other/raw copy"), HasSubstr("holds the data of 2 runs"));
  EXPECT_THAT(flaws_after("cp -r other/raw/*/ copy/raw/elsewhere"), HasSubstr("holds the data of 2 runs"));
}

TEST(Finishing, OnTwoHostsAtOnceNeitherHarmsTheOther) {
  const Job job("hybrid", {.options = "--keep-raw"});
  const json expected = job.report();
  job.must("rm -r trace/ctf trace/raw/keep");
  Running other = job.start("LD_PRELOAD=$PLAIN/libother_host.so hpctrace finish trace");
  ASSERT_TRUE(eventually([&] { return fs::exists(job.path() / "held"); }));
  EXPECT_THAT(job.must("hpctrace finish trace").err, HasSubstr("is another finisher's"));
  job.must("ls trace/.hpctrace-scratch-elsewhere-*/rank_* && touch go");
  const Result result = other.wait();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(job.must("ls -A trace").out, "ctf\nhpctrace.xml\n");
  EXPECT_EQ(job.report()["calls"], expected["calls"]);
}

// Changes bytes and then mends the checksum, so that the change reaches the decoders and the analyses.
class Fuzzer {
 public:
  explicit Fuzzer(const Sandbox& sandbox) : sandbox_(sandbox) {}

  void run(const fs::path& file, const std::function<void()>& mutate, const std::string& command) {
    const std::string original = read_file(file).value_or("");
    // A sanitizer reserves more address space than any cap allows.
    const std::string cap = SANITIZED ? "" : "ulimit -v 1000000; ";
    for (int round = std::stoi(environment_.get("FUZZ_ROUNDS").value_or("60")); round > 0; --round) {
      mutate();
      const Result result = sandbox_.start(cap + command).wait(30s);
      ASSERT_THAT(result.status, testing::AnyOf(0, 2)) << "round " << round << "\n" << result.err;
      ASSERT_THAT(result.err, Not(HasSubstr("out of memory"))) << "round " << round;
      write_file(file, original);
    }
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::uint64_t hostile_number() {
    constexpr auto values =
        std::to_array<std::uint64_t>({0, 1, 0xff, 0xffff, INT32_MAX, 1U << 31, UINT32_MAX, INT64_MAX, UINT64_MAX});
    return below(2) == 0 ? values.at(below(values.size())) : random_() >> below(64);
  }

  void scribble(std::string& bytes, Span packet, std::size_t from, std::size_t header_size) {
    for (std::size_t changes = 1 + below(4); changes > 0; --changes) {
      const std::size_t end = below(4) == 0 ? header_size : packet.second;
      const std::size_t at = from + below(end - from);
      const std::uint64_t value = hostile_number();
      std::memcpy(&bytes[packet.first + at], &value, std::min(std::size_t{1} << below(4), end - at));
    }
  }

 private:
  const Sandbox& sandbox_;
  Environment environment_ = Environment::current();
  std::mt19937_64 random_{std::stoul(environment_.get("FUZZ_SEED").value_or("1"))};
};

const std::string read_it = "hpctrace report --json trace && hpctrace where trace";

TEST(Fuzz, ThePacketReader) {
  const Job job("point_to_point", {.options = "--keep-raw", .arguments = "threads"});
  const fs::path file = packets_file(job);
  Fuzzer fuzzer(job);
  const auto mutate = [&](std::string& bytes) {
    const std::vector<Span> packets = raw_packets(bytes);
    const Span packet = packets.at(fuzzer.below(packets.size()));
    fuzzer.scribble(bytes, packet, offsetof(PacketHeader, size), sizeof(PacketHeader));
    mend_raw(bytes, packet);
  };
  fuzzer.run(file, [&] { edit(file, mutate); }, "rm -rf trace/ctf; hpctrace finish trace && " + read_it);
}

TEST(Fuzz, TheCtfReader) {
  const Job job("communicators", {.ranks = 4});
  Fuzzer fuzzer(job);
  const fs::path stream = job.path() / "trace/ctf/rank_1";
  forget_checksums(job.path() / "trace/ctf/metadata");
  const auto mutate_events = [&](std::string& bytes) {
    const Span packet{0, load<ctf::PacketStart>(bytes.data()).packet_bits / 8};
    fuzzer.scribble(bytes, packet, ctf::checked_from, sizeof(ctf::PacketStart));
    mend_checksum(bytes, packet, offsetof(ctf::PacketStart, checksum), ctf::checked_from);
  };
  fuzzer.run(stream, [&] { edit(stream, mutate_events); }, read_it);

  const fs::path metadata = job.path() / "trace/ctf/metadata";
  const auto mutate_description = [&](std::string& text) {
    json flat = json::parse(text).flatten();
    json& value = *std::next(flat.begin(), static_cast<std::ptrdiff_t>(fuzzer.below(flat.size())));
    if (value.is_string()) {
      auto& words = value.get_ref<std::string&>();
      words.erase(fuzzer.below(words.size() + 1), fuzzer.below(16));
    } else {
      value = static_cast<std::int64_t>(fuzzer.hostile_number());
    }
    json whole = json::parse(text);
    for (const auto& [pointer, leaf] : flat.items()) {
      if (!leaf.is_null()) whole[json::json_pointer(pointer)] = leaf;
    }
    text = whole.dump();
  };
  fuzzer.run(metadata, [&] { edit_description(metadata, mutate_description); }, read_it);
}

}  // namespace
}  // namespace hpctrace::test
