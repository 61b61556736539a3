// What a stored trace says of its run. Every value here is from the comments in programs/stored.c.
#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

// Finished, and then raw.
void for_both_forms(const Sandbox& job, const std::function<void(const json&)>& check) {
  check(job.report());
  job.must("mv trace/ctf finished");
  check(job.report());
}

void expect_normal_end(const json& report) { EXPECT_THAT(report["flaws"], IsEmpty()); }

TEST(Stored, ARankThatLeavesAfterFinalizeEndedNormally) {
  for_both_forms(Job("stored", {.options = "--keep-raw", .arguments = "exits_at_once"}), expect_normal_end);
  const Sandbox killed;
  static_cast<void>(killed.run(tracing("stored", {.ranks = 1, .arguments = "killed_at_last"})));
  expect_normal_end(killed.report());
}

TEST(Stored, AlsoWhereFinalizeIsNotRecorded) {
  expect_normal_end(
      Job("stored", {.options = "--ranks 1 --exclude MPI_Finalize", .arguments = "exits_at_once"}).report());
}

TEST(Stored, EveryFormSaysWhatWasRunAndWhen) {
  const auto began = static_cast<double>(std::time(nullptr));
  const auto check = [began](const json& report) {
    EXPECT_THAT(report["run"]["command"].get<std::string>(), EndsWith("stored meet"));
    EXPECT_EQ(report["run"]["environment"]["OMP_NUM_THREADS"], "3");
    EXPECT_THAT(report["start_time"].get<double>(), AllOf(Gt(began - 1), testing::Lt(std::time(nullptr) + 2)));
  };
  Sandbox sandbox;
  sandbox.set("OMP_NUM_THREADS", "3");
  sandbox.must(tracing("stored", {.options = "--keep-raw", .arguments = "meet"}));
  for_both_forms(sandbox, check);

  install_into(sandbox, "prefix");
  sandbox.must("cp $MPICH/stored .");
  run_with_lttng_daemon(sandbox,
                        "lttng create -o direct; lttng enable-event -u 'hpctrace_*'; lttng start; "
                        "LD_PRELOAD=$PWD/prefix/lib/libhpctrace.so ./stored meet; lttng destroy");
  check(sandbox.report("direct"));
}

TEST(Stored, OverwrittenTimeIsAGapAndNoSlice) {
  const Job job("stored", {.ranks = 1, .options = "--flight-recorder 64K", .arguments = "busy_between_regions"});
  EXPECT_THAT(job.result().err, AllOf(HasSubstr("only the last events"), Not(HasSubstr("whole"))));
  const Events events = job.events();
  events.expect_proper_nesting();
  const Events first = events.with("thread", 0);
  EXPECT_THAT(first.named("lost_enter").texts("name"), ElementsAre(EndsWith(" events overwritten")));
  EXPECT_GT(first.named("lost_exit").at(0).time, 0.6);
  EXPECT_LE(first.named("lost_exit").at(0).time, first.named("MPI_Send_enter").at(0).time);

  const Events worker = events.with("thread", 1);
  ASSERT_THAT(worker.named("barrier_enter"), SizeIs(4));
  ASSERT_THAT(worker.named("lost_enter"), SizeIs(3));
  for (std::size_t region = 0; region < 3; ++region) {
    EXPECT_EQ(worker.named("barrier_exit").at(region).time, worker.named("barrier_enter").at(region).time);
    EXPECT_GT(worker.named("lost_exit").at(region).time - worker.named("lost_enter").at(region).time, 0.1);
  }
  EXPECT_EQ(job.report()["lost_events"], 0);
}

TEST(Stored, NoStringHoldsWhatTraceCompassWouldGarble) {
  const Job job("stored", {.options = "--keep-raw", .arguments = "foreign_names"});
  const std::string label = "parallel foreign_names at 求解.c:3";
  for (const std::string trace : {"trace", "copy"}) {
    job.must("test -d " + trace + " || hpctrace export trace --format ctf -o copy");
    const Events events = Events::read(job, trace + "/ctf");
    EXPECT_THAT(events.named("parallel_enter").texts("name"), ElementsAre(label, label));
    EXPECT_THAT(events.named("comm_named").texts("comm_name"), Contains("größe"));
    EXPECT_EQ(job.run("grep -lE '求解|größe' " + trace + "/ctf/*").out, trace + "/ctf/metadata\n");
    EXPECT_THAT(
        json::parse(job.must("hpctrace export " + trace + " --format json -o $$.json >&2 && cat $$.json").out).dump(),
        HasSubstr(label));
  }
  for_both_forms(job, [](const json& report) { EXPECT_THAT(report.dump(), HasSubstr("求解.c:3")); });
}

}  // namespace
}  // namespace hpctrace::test
