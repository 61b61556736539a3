// Only the threads that do the job's work count.
#include "test/system/waits/tables.hpp"

namespace hpctrace::test {
namespace {

constexpr double work = 0.3;

TEST(Company, ListenerIsNoWaitingThread) {
  const json report = Job("company", {.arguments = "listener"}).report();
  EXPECT_THAT(report["threads"], SizeIs(2));
  EXPECT_THAT(rows(report["waits"], {{"name", "MPI_Recv"}}), IsEmpty());
}

TEST(Company, CauseIsFollowedToTheThreadThatStartedTheSender) {
  const json report = Job("company", {.arguments = "late_start"}).report();
  const json causes = rows(report["causes"], {{"rank", 1}, {"thread", 0}});
  EXPECT_GT(seconds_in(at_line(causes, line_with("waits/programs/company.c", "Ends the slow code."))), work / 2)
      << report["causes"];
}

TEST(Company, OpenMpToolThatAScriptRanIsNotTheJob) {
  const Sandbox sandbox;
  sandbox.must(
      "cd $PREFIX/programs/mpich && hpctrace run -o $OLDPWD/trace -- ./mpiexec -n 2 sh -c './company && "
      "./company one_works'");
  const json report = sandbox.report();
  EXPECT_THAT(report["openmp"].at(0)["implicit_tasks"], 4);
  EXPECT_THAT(report["threads"], SizeIs(2));
  EXPECT_THAT(report["idle_causes"], IsEmpty());
}

TEST(Company, MpisOwnThreadsAndCallsAreNoWork) {
  const Sandbox sandbox;
  sandbox.must("hpctrace wrap unistd.h --name posix --match read --match write -o posix.so");
  sandbox.must(tracing("company", {.options = "--plugin posix.so", .arguments = "one_works"}));
  const json report = sandbox.report();
  EXPECT_THAT(rows(report["calls"], {{"name", "read"}}), Not(IsEmpty()));
  EXPECT_THAT(report["threads"], SizeIs(2));
  EXPECT_THAT(rows(report["critical_path"], {{"name", "MPI_Init_thread"}, {"activity", "code before MPI_Init_thread"}}),
              IsEmpty());
}

TEST(Company, HiddenWaitsLeaveTheEfficiencyUnknown) {
  const json report = Job("company", {.options = "--exclude MPI_Barrier", .arguments = "one_works"}).report();
  EXPECT_EQ(report["efficiency"]["parallel"], nullptr);
}

}  // namespace
}  // namespace hpctrace::test
