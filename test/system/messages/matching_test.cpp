// Every value here is from the comments in the programs.
#include <sstream>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Messages, "point_to_point");
SUITE_ON_EACH_MPI(Mpi4Messages, "mpi4");

std::vector<Traffic> messages_of(const std::string& scenario, const std::string& mpi) {
  return Job("point_to_point", {.mpi = mpi, .arguments = scenario}).messages();
}

TEST_P(Messages, AllSendModes) {
  const Job job("point_to_point", {.mpi = GetParam(), .arguments = "modes"});
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 8, 255}));
  const json sizes = job.report()["message_sizes"];
  EXPECT_THAT(rows(sizes, {{"count", 1}}), SizeIs(8));
  EXPECT_EQ(sizes.back(), json({{"min_bytes", 128}, {"max_bytes", 255}, {"count", 1}}));
}

TEST_P(Messages, EachWaitAndTestForm) {
  EXPECT_THAT(messages_of("completions", GetParam()), ElementsAre(Traffic{0, 1, 16, 800080}));
}

TEST_P(Messages, PersistentRequests) {
  EXPECT_THAT(messages_of("persistent", GetParam()), ElementsAre(Traffic{0, 1, 5, 60}));
}

TEST_P(Messages, MatchedProbes) { EXPECT_THAT(messages_of("probes", GetParam()), ElementsAre(Traffic{0, 1, 3, 7})); }

TEST_P(Messages, CancelledAndFreedRequests) {
  EXPECT_THAT(messages_of("cancelled_and_freed", GetParam()), ElementsAre(Traffic{0, 1, 3, 13}));
}

TEST_P(Messages, DerivedDatatypes) {
  EXPECT_THAT(messages_of("datatypes", GetParam()), ElementsAre(Traffic{0, 1, 2, 100}, Traffic{1, 0, 2, 100}));
}

TEST_P(Messages, ThreadsOnOneChannel) {
  EXPECT_THAT(messages_of("threads", GetParam()), ElementsAre(Traffic{0, 1, 150, 300}, Traffic{1, 0, 150, 300}));
}

TEST_P(Messages, ACallThatFailsIsRecordedAndGivesNoMessage) {
  const Job job("point_to_point", {.mpi = GetParam(), .arguments = "errors"});
  EXPECT_THAT(job.events().named("MPI_Send_exit").numbers("return_value"), ElementsAre(Gt(0), Gt(0), 0, 0));
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 1, 4}));
}

TEST(Arguments, KeepTheirValuesAtTheEdgeOfEachWidth) {
  for (const auto& [value, bits] : std::map<int, int>{{127, 8}, {128, 16}, {32767, 16}, {32768, 32}, {INT32_MAX, 32}}) {
    const Job job("edge_values", {.ranks = 1, .arguments = std::to_string(value)});
    // The export is read by us, and written at full width.
    job.must("hpctrace export trace --format ctf -o copy");
    for (const char* trace : {"trace/ctf", "copy/ctf"}) {
      const Events events = Events::read(job, trace);
      EXPECT_THAT(events.named("MPI_Send_enter").numbers("count"), ElementsAre(0, value));
      EXPECT_THAT(events.named("MPI_Comm_split_enter").numbers("key"), ElementsAre(-value - 1));
    }
    job.must("grep 's" + std::to_string(bits) + " _key;' trace/ctf/metadata");
  }
}

// MPICH 5 would abort this program.
TEST(Mistakes, ASendThatNobodyReceivesIsUnmatched) {
  const json report = Job("point_to_point", {.arguments = "never_received"}).report();
  EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 1, 1}));
  EXPECT_EQ(report["unmatched_messages"], 1);
}

TEST_P(Messages, CommunicatorsHaveOneIdentity) {
  const Job job("communicators", {.ranks = 4, .mpi = GetParam()});
  EXPECT_THAT(job.messages(),
              ElementsAre(Traffic{0, 1, 3, 67}, Traffic{0, 2, 1, 8}, Traffic{0, 3, 1, 16}, Traffic{1, 3, 2, 40},
                          Traffic{2, 0, 1, 128}, Traffic{2, 3, 1, 64}, Traffic{3, 2, 1, 4}));
  const json report = job.report();
  for (const auto& [name, bytes] :
       Counts{{"first", 1}, {"second", 2}, {"reversed", 4}, {"evens", 8}, {"odds", 8}, {"bridge", 16}}) {
    EXPECT_THAT(rows(report["communicators"], {{"name", name}, {"bytes", bytes}, {"inter", name == "bridge"}}),
                SizeIs(1))
        << name;
  }
  EXPECT_THAT(rows(report["collectives"],
                   {{"communicator", "bridge"}, {"matched", 1}, {"sent_bytes", 3}, {"received_bytes", 6}}),
              SizeIs(1));
}

TEST_P(Messages, CollectivesAndOneSidedCallsCarryTheirBytes) {
  const json report = Job("collectives", {.ranks = 3, .mpi = GetParam()}).report();
  const std::map<std::string, std::pair<int, int>> volumes{
      {"Bcast", {8, 16}},      {"Reduce", {36, 12}}, {"Scatter", {24, 24}},          {"Alltoall", {36, 36}},
      {"Allreduce", {48, 48}}, {"Gather", {12, 12}}, {"Neighbor_alltoall", {32, 32}}};
  EXPECT_THAT(report["collectives"], SizeIs(volumes.size()));
  for (const auto& [name, bytes] : volumes) {
    EXPECT_THAT(rows(report["collectives"], {{"name", "MPI_" + name},
                                             {"calls", 3},
                                             {"matched", 1},
                                             {"sent_bytes", bytes.first},
                                             {"received_bytes", bytes.second}}),
                SizeIs(1))
        << name << report["collectives"];
  }
  EXPECT_EQ(report["one_sided"],
            json::parse(R"([{"origin": 0, "target": 2, "calls": 2, "sent_bytes": 12, "received_bytes": 0},
                                                 {"origin": 1, "target": 0, "calls": 1, "sent_bytes": 0, "received_bytes": 12}])"));
}

TEST_P(Mpi4Messages, PartitionedRequestsAndPersistentCollectives) {
  const Job job("mpi4", {.mpi = GetParam()});
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 3, 68}, Traffic{1, 0, 1, 4}));
  EXPECT_THAT(rows(job.report()["collectives"],
                   {{"name", "MPI_Bcast"}, {"matched", 3}, {"sent_bytes", 36}, {"received_bytes", 36}}),
              SizeIs(1));
}

TEST_P(Messages, RandomTrafficEqualsTheProgramsOwnTally) {
  for (const int seed : {1, 2, 3, 4}) {
    const Job job("random_traffic", {.ranks = 2 + seed % 3, .mpi = GetParam(), .arguments = std::to_string(seed)});
    std::vector<Traffic> tally;
    std::istringstream lines(job.result().out);
    for (Traffic pair{}; lines >> pair.from >> pair.to >> pair.count >> pair.bytes;) tally.push_back(pair);
    ASSERT_THAT(tally, Not(IsEmpty()));
    EXPECT_EQ(job.messages(), tally) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hpctrace::test
