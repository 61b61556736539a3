// Stored summaries: old, newer and damaged. FUZZ_ROUNDS and FUZZ_SEED make the fuzzing longer and different.
#include <random>

#include "collector/summary/saved_totals.hpp"
#include "collector/summary/totals.hpp"
#include "core/job/trace_folder.hpp"
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

// Of programs/totals.c with "crash 3", finished with --keep-raw.
const std::string unpack_fixture = "tar -xf $SOURCE/test/formats/6.tar.gz";

TEST(StoredSummary, OpensFinishedAndRaw) {
  const Sandbox sandbox;
  sandbox.must(unpack_fixture);
  for (const char* step : {"true", "rm -r trace/summary", "hpctrace finish trace"}) {
    sandbox.must(step);
    const json report = sandbox.report();
    EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 5 * 3, 124 * 3}, Traffic{1, 0, 5 * 3, 124 * 3})) << step;
    EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Send"}, {"count", 1001 * 3 + 50'000}}), SizeIs(2)) << step;
    EXPECT_EQ(report["findings"].at(0)["kind"], "died") << step;
  }
}

TEST(StoredSummary, OneThatIsDamagedOrNewerIsRefusedByName) {
  const Sandbox sandbox;
  for (const auto& [change, message] : {std::pair("truncate -s 900", "is damaged"),
                                        {"truncate -s 0", "is damaged"},
                                        {"sed -i 1s/6/99/", "format 99"}}) {
    sandbox.must(unpack_fixture + "; " + change + " trace/summary/totals");
    const Result result = sandbox.run("hpctrace report trace");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, AllOf(HasSubstr("summary/totals"), HasSubstr(message)));
  }
}

class SummaryFuzz : public testing::Test {
 protected:
  SummaryFuzz() { sandbox.must(unpack_fixture); }

  std::size_t below(std::size_t limit) { return random_() % limit; }

  // Mostly in place, so that what follows can still be read.
  void scribble(std::string& bytes, std::size_t from = 0) {
    const std::size_t at = from + below(bytes.size() - from);
    if (below(3) == 0 && bytes[at] >= 0) {
      bytes.replace(at, 1, summary::archived(std::uint64_t{random_()} << below(64) ^ (below(2) == 0 ? UINT64_MAX : 0)));
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << below(7));
    }
  }

  // A command may refuse the data, but must not crash, hang or run out of memory.
  void run(const fs::path& file, const std::function<std::string(std::string)>& change, const std::string& command) {
    const std::string original = read_file(file).value_or("");
    for (std::size_t round = std::stoul(Environment::current().get("FUZZ_ROUNDS").value_or("20")); round > 0; --round) {
      write_file(file, change(original));
      const Result result = sandbox.run(std::string(SANITIZED ? "" : "ulimit -v 2000000; ") + command + " >/dev/null");
      ASSERT_THAT(result.status, testing::AnyOf(0, 2)) << result.err;
      ASSERT_THAT(result.err, Not(testing::ContainsRegex("memory|alloc|out_of_range|_M_|::at"))) << result.err;
    }
  }

  Sandbox sandbox;

 private:
  std::mt19937 random_{static_cast<unsigned>(std::stoul(Environment::current().get("FUZZ_SEED").value_or("1")))};
};

TEST_F(SummaryFuzz, TheFinishedFile) {
  const auto change = [&](const std::string& file) {
    const std::size_t frame = file.find('\n') + 1;
    std::string bytes = summary::decompress(file.substr(frame));
    for (std::size_t left = 1 + below(4); left > 0; --left) scribble(bytes);
    return file.substr(0, frame) + summary::compress(bytes, 1);
  };
  run(sandbox.path() / "trace/summary/totals", change, "(hpctrace report --all trace && hpctrace report --json trace)");
}

TEST_F(SummaryFuzz, SavedTotalsAndTheLastPackets) {
  sandbox.must("rm -r trace/summary");
  const auto change = [&](const std::string& file) {
    const std::vector<std::string_view> packets = summary::packets_in(file);
    const std::size_t chosen = below(packets.size());
    std::string changed;
    for (std::size_t at = 0; at < packets.size(); ++at) {
      const summary::Packet packet{packets[at]};
      const PacketHeader header = packet.header();
      std::string bytes(packet.bytes);
      if (header.stream.thread == summary::totals_stream && packet.records().size() == header.first_event) {
        std::string saved(packet.records());
        // The definitions come first, and have checksums of their own.
        summary::ArchiveReader reader(saved);
        const auto version = reader.take<std::uint32_t>();
        if (below(2) == 0) scribble(saved, summary::archived(version, reader.take<summary::DefinitionLog>()).size());
        bytes = summary::as_packets(saved, header.stream.process, header.stream.rank, header.sealed_at);
      } else if (at == chosen) {
        scribble(bytes, offsetof(PacketHeader, flags));
        bytes.resize(packet.bytes.size());
        seal_packet(bytes.data(), load<PacketHeader>(bytes.data()), packet.records().size());
      }
      changed += bytes;
    }
    return changed;
  };
  run(TraceFolder(sandbox.path() / "trace").nodes().at(0).seal(), change, "hpctrace report --json trace");
}

}  // namespace
}  // namespace hpctrace::test
