// However a job ends, its trace holds every event up to that instant.
#include <csignal>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Endings, "endings");

void expect_everything(const Sandbox& sandbox) {
  const Events events = Events::read(sandbox);
  EXPECT_EQ(events.mpi_calls(0)["Send"], 100);
  EXPECT_EQ(events.mpi_calls(1)["Recv"], 101);
  const json report = sandbox.report();
  EXPECT_THAT(report["flaws"], ElementsAre("The job did not end normally: ranks 0-1 stopped early."));
  EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 100, 400}));
  const json open = rows(report["open_calls"], {{"rank", 1}, {"name", "MPI_Recv"}});
  ASSERT_THAT(open, SizeIs(1));
  EXPECT_THAT(open[0]["site"].get<std::string>(), EndsWith(line_with("faults/programs/endings.c", "MPI_Recv(&rank")));
  EXPECT_THAT(sandbox.must("hpctrace report trace").out, HasSubstr("The job did not end normally"));
}

void wait_until_ready(const Sandbox& sandbox) {
  ASSERT_TRUE(eventually([&] { return fs::exists(sandbox.path() / "ready"); }));
}

TEST_P(Endings, ARankEndsTheJob) {
  for (const std::string way : {"segfault", "immediate_exit", "killed", "mpi_abort"}) {
    SCOPED_TRACE(way);
    const Sandbox sandbox;
    EXPECT_NE(sandbox.run("ulimit -c 0; " + tracing("endings", {.mpi = GetParam(), .arguments = way})).status, 0);
    expect_everything(sandbox);
  }
}

TEST_P(Endings, CtrlCAndASchedulersSigterm) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Sandbox sandbox;
    Running job = sandbox.start("exec " + tracing("endings", {.mpi = GetParam()}));
    wait_until_ready(sandbox);
    if (signal == SIGINT) kill(-job.pid(), signal);
    for (const pid_t pid : signal == SIGTERM ? sandbox.processes() : std::vector<pid_t>()) kill(pid, signal);
    job.wait();
    expect_everything(sandbox);
  }
}

TEST(Recovery, AnAbortUnderThePreloadAloneStillGivesATrace) {
  const Sandbox sandbox;
  EXPECT_EQ(
      sandbox.run("$MPICH/mpiexec -env LD_PRELOAD $LIBRARY -env HPCTRACE_OUTPUT trace -n 2 $MPICH/endings mpi_abort")
          .status,
      3);
  EXPECT_THAT(messages_in(sandbox.report()), ElementsAre(Traffic{0, 1, 100, 400}));
  ASSERT_TRUE(eventually([&] { return sandbox.processes().empty(); }));
  expect_everything(sandbox);
}

TEST(Recovery, AfterEverythingIsKilledFinishRecoversAll) {
  const Sandbox sandbox;
  Running job = sandbox.start(tracing("endings"));
  wait_until_ready(sandbox);
  EXPECT_THAT(sandbox.run("hpctrace finish trace").err, HasSubstr("still running"));
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const pid_t pid : sandbox.processes()) kill(pid, signal);
  }
  ASSERT_TRUE(eventually([&] { return sandbox.processes().empty(); }));
  EXPECT_THAT(sandbox.run("hpctrace doctor").out, HasSubstr("hpctrace finish " + (sandbox.path() / "trace").string()));

  // A pass that cannot write leaves the raw data as it was.
  const Result refused = sandbox.run("(ulimit -f 1; hpctrace finish trace) 2>&1 | cat");
  EXPECT_THAT(refused.out, HasSubstr("The raw data is kept"));
  EXPECT_EQ(sandbox.must("ls -A trace").out, "raw\n");
  sandbox.must("hpctrace finish trace && hpctrace finish trace");
  expect_everything(sandbox);
}

TEST(Recovery, FinishingCanBeKilledAndRunAgain) {
  const Job job("long_runs", {.ranks = 1, .options = "--keep-raw", .arguments = "many_calls"});
  job.must("rm -r trace/ctf trace/raw/keep");
  {
    const Running pass = job.start("exec hpctrace finish trace");
    ASSERT_TRUE(eventually([&] { return std::distance(fs::directory_iterator(job.path() / "trace"), {}) > 2; }));
  }
  job.must("hpctrace finish trace");
  EXPECT_EQ(job.must("ls -A trace").out, "ctf\nhpctrace.xml\n");
  EXPECT_THAT(rows(job.report()["calls"], {{"name", "MPI_Send"}, {"count", 3000000}}), SizeIs(1));
}

}  // namespace
}  // namespace hpctrace::test
