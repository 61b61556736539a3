// The OTF2 export, as otf2-print reads it. Every value here is from the comments in the programs.
#include <regex>

#include "core/support/text.hpp"
#include "test/system/pictures/trace_events.hpp"

namespace hpctrace::test {
namespace {

class Otf2 {
 public:
  // Fails the test on any warning, and unless every region that is entered is left in order.
  explicit Otf2(const Sandbox& job, const std::string& options = "") {
    job.must("rm -rf out; hpctrace export trace --format otf2 -o out " + options);
    const Result printed = job.must("otf2-print -Werror --show-all out/traces.otf2");
    EXPECT_EQ(printed.err, "");
    text_ = printed.out;
    EXPECT_THAT(text_, Not(HasSubstr("INVALID")));
    std::map<std::string_view, std::vector<std::string_view>> open;
    for (const std::string_view line : split(text_, "\n")) {
      const auto words = split(line, " ");
      if (line.starts_with("ENTER ")) open[words[1]].push_back(words.back());
      if (!line.starts_with("LEAVE ")) continue;
      EXPECT_EQ(open[words[1]].at(open[words[1]].size() - 1), words.back());
      open[words[1]].pop_back();
    }
    for (const auto& [location, regions] : open) EXPECT_THAT(regions, IsEmpty());
  }

  // For each record whose kind matches and that holds `wanted`, its groups with spaces between.
  [[nodiscard]] std::vector<std::string> find(const std::string& kind, const std::string& wanted = "") const {
    const std::regex pattern("^(?:" + kind + ") +" + wanted);
    std::vector<std::string> found;
    for (const std::string_view line : split(text_, "\n")) {
      std::cmatch match;
      if (!std::regex_search(line.begin(), line.end(), match, pattern, std::regex_constants::match_continuous))
        continue;
      found.emplace_back();
      for (std::size_t group = 1; group < match.size(); ++group)
        found.back() += (group > 1 ? " " : "") + match.str(group);
    }
    return found;
  }

  // "FROM TO BYTES", in the world ranks that otf2-print works out from the communicator.
  [[nodiscard]] std::vector<std::string> sends() const { return find("MPI_I?SEND", message); }
  // "TO FROM BYTES".
  [[nodiscard]] std::vector<std::string> receives() const { return find("MPI_I?RECV", message); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static constexpr const char* message = R"((\d+) .*?"thread 0" <(\d+)>.*Length: (\d+))";

  std::string text_;
};

TEST(Otf2Export, MessagesNameTheirPeersInEachKindOfCommunicator) {
  const Otf2 archive(Job("communicators", {.ranks = 4}));
  EXPECT_THAT(archive.sends(), UnorderedElementsAre("0 1 1", "0 1 2", "3 2 4", "0 2 8", "1 3 8", "0 3 16", "1 3 32",
                                                    "0 1 64", "2 3 64", "2 0 128"));
  EXPECT_THAT(archive.receives(), UnorderedElementsAre("1 0 1", "1 0 2", "2 3 4", "2 0 8", "3 1 8", "3 0 16", "3 1 32",
                                                       "1 0 64", "3 2 64", "0 2 128"));
  EXPECT_THAT(archive.find("INTER_COMM", R"(\d+ +[Nn]ame: "(\w+))"), ElementsAre("bridge"));
}

TEST(Otf2Export, RequestsCompleteUnderTheNumberThatBeganThem) {
  for (const auto& [scenario, messages] : {std::pair("completions", 16), std::pair("persistent", 5)}) {
    const Otf2 archive(Job("point_to_point", {.arguments = scenario}));
    const std::string request = R"((\d+) .*Request: (\d+))";
    EXPECT_THAT(archive.sends(), SizeIs(messages));
    EXPECT_THAT(
        archive.find("MPI_IRECV", request),
        AllOf(SizeIs(messages), testing::UnorderedElementsAreArray(archive.find("MPI_IRECV_REQUEST", request))));
    EXPECT_THAT(archive.find("MPI_ISEND_COMPLETE", request),
                testing::UnorderedElementsAreArray(archive.find("MPI_ISEND", request)));
  }
}

TEST(Otf2Export, CollectivesHaveTheirRootsAndSizes) {
  const Otf2 archive(Job("collectives", {.ranks = 3}));
  const std::string of_rank_1 = R"(1 .*Operation: (\w+),.*Root: (\w+).*Sent: (\d+), Received: (\d+))";
  EXPECT_THAT(archive.find("MPI_COLLECTIVE_END", of_rank_1),
              ElementsAre("BCAST 1 8 0", "REDUCE 2 12 0", "SCATTER 0 0 8", "ALLTOALL NONE 12 12"));
  EXPECT_THAT(archive.find("NON_BLOCKING_COLLECTIVE_COMPLETE", of_rank_1),
              ElementsAre("GATHER 0 4 0", "ALLREDUCE NONE 16 16"));
  EXPECT_THAT(archive.find("MPI_COLLECTIVE_BEGIN"), SizeIs(3 * 4));
  EXPECT_THAT(archive.find("NON_BLOCKING_COLLECTIVE_REQUEST"), SizeIs(3 * 2));
}

TEST(Otf2Export, NestedTeamsHaveTheirOwnMembers) {
  const Otf2 archive(Job("showcase", {.arguments = "nested_teams"}));
  EXPECT_THAT(archive.find("THREAD_FORK", R"(.*Threads: (\d+))"), ElementsAre("2", "3", "3"));
  EXPECT_THAT(archive.find("THREAD_JOIN"), SizeIs(3));
  std::map<std::string, std::set<std::string>> began;
  for (const std::string& record : archive.find("THREAD_TEAM_BEGIN", R"((\d+) .*<(\d+)>)"))
    began[record.substr(record.find(' ') + 1)].insert(record.substr(0, record.find(' ')));
  std::vector<std::size_t> sizes;
  for (const auto& [team, locations] : began) {
    const std::string group = archive.find("COMM", team + R"( .*Group: "" <(\d+)>)").at(0);
    const std::string members = archive.find("GROUP", group + R"( .* (\d+ Members: .*))").at(0);
    EXPECT_THAT(members, StartsWith(std::to_string(locations.size())));
    for (const std::string& location : locations) EXPECT_THAT(members, HasSubstr("<" + location + ">"));
    sizes.push_back(locations.size());
  }
  EXPECT_THAT(sizes, UnorderedElementsAre(2, 3, 3));
}

TEST(Otf2Export, AWindowLeavesOutTheLooseEndOfAnEarlierMessage) {
  const Job job("showcase", {.arguments = "in_flight"});
  const Otf2 window(job, from_between_barriers(job));
  EXPECT_THAT(window.sends(), ElementsAre("0 1 2"));
  EXPECT_THAT(window.receives(), ElementsAre("1 0 2"));
  const Otf2 one_rank(job, "--ranks 1");
  EXPECT_THAT(one_rank.find("ENTER", R"((\d+))"), AllOf(Not(IsEmpty()), Each("1")));
  EXPECT_THAT(one_rank.receives(), IsEmpty());
}

TEST(Otf2Export, StaysValidForKilledDamagedAndFilteredTraces) {
  const Otf2 killed(Job("endings", {.arguments = "killed", .status = 9}));
  EXPECT_THAT(killed.receives(), SizeIs(100));
  EXPECT_THAT(killed.text(), HasSubstr("did not end normally"));

  const Job crowded("crowded", {.ranks = 0});
  damage_rank_0(crowded);
  EXPECT_THAT(Otf2(crowded).text(), HasSubstr("is cut short or broken"));

  const Otf2 filtered(Job("long_runs", {.options = "--exclude MPI_Wait", .arguments = "ten_messages"}));
  EXPECT_THAT(filtered.sends(), SizeIs(10));
  EXPECT_THAT(filtered.text(), HasSubstr("was left out"));
}

TEST(Otf2Export, HasTheProgramsRegionsCountersAndLibraryCalls) {
  const NamedJob job;
  const Otf2 archive(job);
  EXPECT_THAT(archive.text(), AllOf(HasSubstr("Region: \"" + odd_name + "\""), HasSubstr("thread 0: " + odd_name)));
  EXPECT_THAT(archive.find("ENTER", R"((\d+) .*"getppid")"), UnorderedElementsAre("0", "1"));
  EXPECT_THAT(archive.find("METRIC", R"(1 .*"residual".* (\S+)\))"), ElementsAre("0.5", "0.25", "inf"));
}

TEST(Otf2Export, AFailedWriteLeavesNothing) {
  const Job job("crowded", {.ranks = 0});
  // libotf2 cannot close an archive after a failed write, so that memory stays until the exit.
  const Result result =
      job.run("trap '' XFSZ; ulimit -f 8; ASAN_OPTIONS+=:detect_leaks=0 hpctrace export trace --format otf2 -o out");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("cannot write the OTF2 archive"));
  EXPECT_EQ(job.must("ls -A").out, "trace\n");
}

}  // namespace
}  // namespace hpctrace::test
