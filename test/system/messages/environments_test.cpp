// The odd ways in which programs come to use MPI.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Environments, "point_to_point");
SUITE_ON_EACH_MPI(OutsideMain, "outside_main");

TEST_P(OutsideMain, CallsFromConstructorsAndDestructors) {
  const Job job("outside_main", {.mpi = GetParam()});
  EXPECT_EQ(job.events().mpi_calls(1), (Counts{{"Init", 1}, {"Barrier", 2}, {"Finalize", 1}}));
  EXPECT_EQ(job.report()["complete"], true);
}

TEST_P(Environments, AnotherPmpiToolStillSeesItsCalls) {
  const Sandbox sandbox;
  const std::string mpi = "$PREFIX/programs/" + GetParam();
  // The tool brings MPICH's UCX into hpctrace, and UCX's memory hooks crash any program under AddressSanitizer.
  const Result result = sandbox.must(mpi + "/mpiexec -n 2 env UCX_MEM_EVENTS=no LD_PRELOAD=" + mpi +
                                     "/libother_tool.so hpctrace run -o trace " + mpi + "/point_to_point modes");
  EXPECT_EQ(result.out, "barrier\nbarrier\n");
  EXPECT_EQ(Events::read(sandbox).mpi_calls(0)["Barrier"], 1);
}

TEST_P(Environments, OnlySomeRanksLoadTheLibrary) {
  const Sandbox sandbox;
  const std::string mpi = "$PREFIX/programs/" + GetParam();
  const std::string program = mpi + "/point_to_point datatypes";
  sandbox.must(mpi + "/mpiexec -n 1 " + program + " : -n 1 hpctrace run -o trace " + program);
  const json report = sandbox.report();
  EXPECT_THAT(report["flaws"], ElementsAre("Nothing was recorded from rank 0 of 2."));
  EXPECT_EQ(report["unmatched_messages"], 0);
  EXPECT_EQ(report["unknown_messages"], 4);
  EXPECT_THAT(Events::read(sandbox).numbers("rank"), Each(1));
}

TEST(Python, Mpi4pyIsTraced) {
  const Sandbox sandbox;
  EXPECT_EQ(sandbox
                .must("hpctrace run -o trace -- mpiexec.openmpi -n 2 /usr/bin/python3 "
                      "$SOURCE/test/system/messages/programs/exchange.py")
                .out,
            "2\n");
  const json report = sandbox.report();
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 3, 300}));
}

}  // namespace
}  // namespace hpctrace::test
