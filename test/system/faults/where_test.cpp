// Every value here is from the comments in programs/hangs.c.
#include <unistd.h>

#include <csignal>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Where, "hangs");

std::string at(std::string_view text) { return "at " + line_with("faults/programs/hangs.c", text); }

json where(const Sandbox& sandbox) {
  const Result result = sandbox.run("hpctrace where --json trace");
  return result.status == 0 ? json::parse(result.out) : json::object();
}

// Whether that many places have been the same for a second, so that the picture is final.
bool has_settled(const json& found, std::size_t threads) {
  std::size_t settled = 0;
  for (const json& place : found.value("places", json::array()))
    settled += place["seconds"] > 1 ? place["ranks"].size() : 0;
  return settled == threads;
}

// Checks the running job and then the dead one, and returns what was said of the running one.
std::string diagnose(const std::string& scenario, int ranks, const std::string& mpi, const json& deadlock,
                     int threads = 1) {
  const Sandbox sandbox;
  Running job = sandbox.start("exec " + tracing("hangs", {.ranks = ranks, .mpi = mpi, .arguments = scenario}));
  EXPECT_TRUE(eventually(
      [&] {
        return usleep(200'000),
               has_settled(where(sandbox), ranks * threads) && where(sandbox)["deadlock"] != json::array();
      },
      30s));
  EXPECT_EQ(where(sandbox)["deadlock"], deadlock);
  std::string text = sandbox.must("hpctrace where trace").out;
  for (const pid_t pid : sandbox.processes("hangs")) kill(pid, SIGKILL);
  job.wait();
  const json dead = where(sandbox);
  EXPECT_EQ(dead["running"], false);
  EXPECT_EQ(dead["deadlock"], deadlock);
  EXPECT_THAT(dead["open_calls"], SizeIs(ranks * threads));
  return text;
}

TEST_P(Where, NamesTheCycleAndNotWhoOnlyWaitsForIt) {
  EXPECT_THAT(diagnose("circle", 4, GetParam(), {0, 1, 2}),
              AllOf(HasSubstr("ranks 2-3: MPI_Recv from 0, tag 7, " + at("void circle") + " for "),
                    HasSubstr("Deadlock: rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0.")));
}

TEST_P(Where, NamesTheRankMissingFromACollective) {
  EXPECT_THAT(diagnose("absent", 3, GetParam(), {0, 2}),
              AllOf(HasSubstr("ranks 0-1: MPI_Allreduce " + at("MPI_Allreduce(")),
                    HasSubstr("MPI_Allreduce is missing rank 2.")));
}

TEST_P(Where, NamesTheRankThatDiedAndNotThoseKilledAfterIt) {
  const std::string last_seen = "in its own code after MPI_Barrier " + at("MPI_Barrier(MPI_COMM_WORLD)") + ".";
  // Only newer kernels keep a signal's number for the collector, so the first has two right forms.
  for (const auto& [scenario, ending] :
       std::map<std::string, std::string>{{"crash", last_seen},
                                          {"out_of_memory", "when the job was killed: it was " + last_seen},
                                          {"early_exit", last_seen},
                                          {"give_up", "it called MPI_Abort " + at("MPI_Abort(") + "."}}) {
    const Sandbox sandbox;
    EXPECT_NE(
        sandbox.run("ulimit -c 0; " + tracing("hangs", {.ranks = 3, .mpi = GetParam(), .arguments = scenario})).status,
        0);
    EXPECT_THAT(sandbox.must("hpctrace where trace").out, AllOf(HasSubstr("\nRank 1 died"), HasSubstr(ending),
                                                                Not(HasSubstr("So did")), Not(HasSubstr("Deadlock"))))
        << scenario;
  }
}

TEST(Stuck, CollectivesThatDisagree) {
  EXPECT_THAT(diagnose("two_roots", 2, "mpich", {0, 1}),
              AllOf(HasOnce("disagree"), HasSubstr("rank 0 called MPI_Bcast " + at("MPI_Bcast(") + " with root 1")));
}

TEST(Stuck, ATagThatJustMisses) {
  EXPECT_THAT(diagnose("wrong_tag", 2, "mpich", {0, 1}),
              HasSubstr("with tag 9, and rank 0 has sent it one with tag 8 (MPI_Send " + at("1, 8, WORLD") + ")"));
}

TEST(Stuck, ACommunicatorThatJustMisses) {
  EXPECT_THAT(diagnose("wrong_communicator", 2, "mpich", {0, 1}),
              AllOf(HasSubstr("MPI_Waitall for MPI_Irecv from any rank, tag 5"),
                    HasSubstr("on MPI_COMM_WORLD, and rank 0 has sent it one on copy")));
}

TEST(Stuck, RanksThatOnlyPoll) {
  EXPECT_THAT(diagnose("polling", 2, "mpich", {0, 1}),
              HasSubstr("rank 1: polling with MPI_Iprobe from 0, tag 4, " + at("MPI_Iprobe(")));
}

TEST(Stuck, TheHolderOfALock) {
  EXPECT_THAT(diagnose("held_lock", 1, "mpich", {0}, 2),
              HasSubstr("thread 1 waits for a lock held by thread 0, which took it " + at("== 0) omp_set_lock")));
}

TEST(Stuck, ASlowJobIsNotDeadlockedAndRunsOn) {
  const Sandbox sandbox;
  Running job = sandbox.start(tracing("hangs", {.ranks = 3, .options = "--hang-timeout 1s", .arguments = "slow"}));
  ASSERT_TRUE(eventually([&] { return job.peek().err.find("rank 2: MPI_Barrier") != std::string::npos; }));
  EXPECT_THAT(job.peek().err, AllOf(HasSubstr("no rank has made progress for 1.00 s"),
                                    HasSubstr("rank 1, thread 1: working in"), HasSubstr("No deadlock")));
  EXPECT_EQ(where(sandbox)["deadlock"], json::array());
  sandbox.must("touch go_on");
  EXPECT_EQ(job.wait().status, 0);
  EXPECT_EQ(sandbox.must("hpctrace where trace").out, "ranks 0-2: ended normally\n");
}

TEST(Stuck, TheHangTimeoutIsNotFooledByPolls) {
  const Sandbox sandbox;
  Running job = sandbox.start(tracing("hangs", {.options = "--hang-timeout 1", .arguments = "polling"}));
  EXPECT_TRUE(
      eventually([&] { return job.peek().err.find("Deadlock: rank 0 waits for rank 1") != std::string::npos; }));
  for (const pid_t pid : sandbox.processes("hangs")) kill(pid, SIGKILL);
  EXPECT_EQ(job.wait().out.find("Deadlock"), std::string::npos);
}

}  // namespace
}  // namespace hpctrace::test
