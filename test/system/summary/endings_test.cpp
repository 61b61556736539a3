// A summary of a job that hangs, crashes or is killed. Every value here is from the programs' comments.
#include <csignal>

#include "collector/summary/totals.hpp"
#include "core/ring/ring.hpp"
#include "test/support/job.hpp"
#include "test/system/cluster/launchers.hpp"

namespace hpctrace::test {
namespace {

json where_in(const Sandbox& sandbox) {
  const Result result = sandbox.run("hpctrace where --json trace");
  return result.status == 0 ? json::parse(result.out) : json::object();
}

void kill_all(const std::vector<pid_t>& doomed) {
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const pid_t pid : doomed) kill(pid, signal);
  }
}

TEST(SummaryEndings, ADeadlockIsProvenWhileTheJobRunsAndAfterAllOfItIsKilled) {
  const Sandbox sandbox;
  Running job =
      sandbox.start(tracing("totals", {.options = "--store summary --buffer-size 256K", .arguments = "deadlock 10"}));
  ASSERT_TRUE(eventually([&] { return where_in(sandbox)["deadlock"] == json{0, 1}; })) << where_in(sandbox).dump(1);
  EXPECT_EQ(sandbox.report()["running"], true);
  kill_all(sandbox.processes());
  job.wait();
  ASSERT_TRUE(eventually([&] { return sandbox.processes().empty(); }));
  sandbox.must("hpctrace finish trace");

  EXPECT_THAT(sandbox.must("hpctrace where trace").out,
              AllOf(HasSubstr("MPI_Wait for MPI_Irecv from 1, tag 7"), HasSubstr("polling with MPI_Test"),
                    HasSubstr("the tag differs")));
  const json report = sandbox.report();
  EXPECT_EQ(report["findings"].at(0)["kind"], "deadlock");
  EXPECT_EQ(report["lost_events"], 0);
  EXPECT_THAT(rows(report["calls"], {{"rank", 1}, {"name", "MPI_Send"}, {"count", 1001 * 10 + 50'000}}), SizeIs(1));
  EXPECT_EQ(report["unreceived_messages"], json::parse(R"([{"from": 0, "to": 1, "count": 1, "bytes": 4}])"));
}

TEST(SummaryEndings, ACrashKeepsTheLastEventsAndFewOthers) {
  const Sandbox sandbox;
  EXPECT_NE(sandbox.run(tracing("totals", {.options = "--store summary", .arguments = "crash 3"})).status, 0);
  const json report = sandbox.report();
  EXPECT_EQ(report["findings"].at(0)["kind"], "died");
  EXPECT_EQ(report["findings"].at(0)["ranks"], json{1});
  EXPECT_THAT(report["ending"]["deaths"].at(0)["where"].get<std::string>(), HasSubstr("after MPI_Barrier"));
  EXPECT_THAT(rows(report["open_calls"], {{"rank", 0}, {"name", "MPI_Recv"}}), SizeIs(1));

  const Events sends = Events::read(sandbox, "trace/summary/last").with("rank", 1).named("MPI_Send_enter");
  EXPECT_THAT(sends.with("tag", 49'999), SizeIs(1));
  EXPECT_THAT(sends.size(), AllOf(Gt(20), testing::Lt(300)));
}

// The clocks of n2 and n3 are seconds off.
TEST(SummaryEndings, NodesThatAreKilledWholeLeaveTheirTotals) {
  Sandbox sandbox;
  sandbox.set("EPOCH", std::to_string(std::time(nullptr)));
  write_file(sandbox.path() / "job",
             "export LD_PRELOAD=$PLAIN/libfalse_clock.so\nhpctrace run --store summary -o trace -- " + hydra +
                 "$MPICH/ring_exchange 20 stuck\n");
  Running job = sandbox.start("$SOURCE/test/system/cluster/three_hosts bash job");
  // Asking makes each node store a checkpoint, as it otherwise does every 30 s.
  ASSERT_TRUE(eventually([&] { return where_in(sandbox)["deadlock"] == json{0, 1, 2}; }));
  kill_all(sandbox.processes());
  job.wait();
  const json report = sandbox.report();
  EXPECT_THAT(messages_in(report), AllOf(SizeIs(6), Each(testing::Field(&Traffic::count, 20))));
  EXPECT_THAT(report["flaws"].dump(), HasSubstr("node n2 stopped"));
}

TEST(SummaryEnds, AThreadThatIsKilledBeforeItOpensItsStreamIsNoDamage) {
  summary::Totals totals;
  totals.threads_opened = 3;
  for (const std::uint32_t stream : {definitions_thread, sample_stream, 0U, 1U}) totals.end_stream(stream);
  EXPECT_FALSE(totals.has_all_ends());
  totals.end_stream(3);
  EXPECT_TRUE(totals.has_all_ends());
}

}  // namespace
}  // namespace hpctrace::test
