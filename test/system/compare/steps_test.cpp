// The main loops of real programs. Their counts stand in programs/main_loops.c.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

TEST(MainLoop, SlowStepHasItsRankAndFunction) {
  const Job job("main_loops", {.arguments = "checkpoint"});
  const json report = job.report();
  EXPECT_EQ(report["steps"]["count"], 30);
  const json slowest = report["steps"]["slowest"];
  EXPECT_EQ(slowest["index"], 17);
  EXPECT_GT(slowest["seconds"], 1);
  EXPECT_EQ(slowest["rank"], 1);
  EXPECT_EQ(slowest["functions"].at(0)["function"], "write_checkpoint");
  EXPECT_THAT(job.must("hpctrace report trace").out, AllOf(HasSubstr("30 steps"), HasSubstr("slowest is step 17")));
}

TEST(MainLoop, InsideOneParallelRegion) {
  for (const char* program : {"main_loops", "main_loops_gcc"}) {
    const Sandbox sandbox;
    sandbox.must(std::string("hpctrace run -o trace -- $MPICH/") + program + " one_region");
    EXPECT_EQ(sandbox.report()["steps"]["count"], 25) << program;
  }
}

TEST(MainLoop, ProgramWithoutOneIsToldSo) {
  const Sandbox sandbox;
  sandbox.must("hpctrace run -o trace -- $MPICH/main_loops straight");
  EXPECT_TRUE(sandbox.report().at("steps").is_null());
  EXPECT_THAT(sandbox.must("hpctrace report trace").out, HasSubstr("No main loop"));
  const Result refused = sandbox.run("hpctrace report trace --step cycle");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasOnce("region called 'cycle'"));
}

}  // namespace
}  // namespace hpctrace::test
