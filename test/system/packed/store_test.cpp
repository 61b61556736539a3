// `--store packed`. Every value here is from the comments in programs/habits.c.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

void expect_burst(const json& report) {
  EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Comm_size"}, {"count", 1'000'000}}), SizeIs(1));
  EXPECT_EQ(report["lost_events"], 0);
}

json profile_of(const Sandbox& sandbox) {
  return json::parse(sandbox.must("hpctrace report --json --profile trace").out);
}

TEST(PackedStore, FinishesToWhatTheDefaultStoreWould) {
  const Job job("habits", {.options = "--store packed --keep-raw", .arguments = "steps"});
  EXPECT_THAT(job.result().err, AllOf(HasSubstr("It is whole."), Not(HasSubstr("Trace Compass"))));
  EXPECT_EQ(job.must("ls trace").out, "packed\nraw\n");
  job.must("mkdir plain && cp -r trace/raw plain && rm plain/raw/*/packed && hpctrace finish plain");
  const json report = job.report();
  const json plain = job.report("plain");
  EXPECT_EQ(report["transport"], "lttng");
  for (const char* key : {"events", "calls", "constructs", "messages", "waits", "efficiency"})
    EXPECT_EQ(report[key], plain[key]) << key;
}

TEST(PackedStore, CompressesBeforeTheDiskAndAKillLosesNothing) {
  const Sandbox sandbox;
  static_cast<void>(
      sandbox.run(tracing("habits", {.ranks = 1, .options = "--store packed --keep-raw", .arguments = "killed"})));
  expect_burst(profile_of(sandbox));
  // A ring holds 16 bytes of each call.
  EXPECT_LT(std::stoul(sandbox.must("cat $(find trace/raw -type f) | wc -c").out), 1'000'000 * 16 / 3);
  sandbox.must("rm -r trace/packed");
  expect_burst(profile_of(sandbox));
}

TEST(PackedStore, NeedsNoHpctraceRunAndLeavesAFinishedTraceAlone) {
  const Sandbox sandbox;
  const std::string job =
      "HPCTRACE_STORE=packed HPCTRACE_OUTPUT=$PWD/trace $MPICH/mpiexec -n 2 env LD_PRELOAD=$LIBRARY $MPICH/habits "
      "steps";
  sandbox.must(job);
  const json report = sandbox.report();
  EXPECT_EQ(report["unmatched_messages"], 3);
  EXPECT_EQ(sandbox.must("ls trace").out, "packed\n");
  sandbox.must(job + " && hpctrace report trace-2");
  EXPECT_EQ(sandbox.report(), report);
}

}  // namespace
}  // namespace hpctrace::test
