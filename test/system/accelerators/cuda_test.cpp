// The CUDA back end, against a stand-in for CUPTI. No test has run on a device.
#include "test/system/accelerators/toolkit.hpp"

namespace hpctrace::test {
namespace {

void expect_all_work(const json& report, int rank) {
  for (const auto& [name, count] : Counts{{"flux<float>", 10},
                                          {"planted", 10},
                                          {"tiny", 1000},
                                          {"copy to the host", 10},
                                          {"cudaLaunchKernel", 1020},
                                          {"cudaMemcpy", 10}})
    EXPECT_THAT(rows(report["calls"], {{"rank", rank}, {"name", name}, {"count", count}}), SizeIs(1)) << name;
  const json planted = rows(report["calls"], {{"rank", rank}, {"name", "planted"}}).at(0);
  EXPECT_NEAR(planted["seconds"].get<double>() / (0.01 + 0.4 * rank), 1, 0.01);
}

TEST_F(GpuToolkit, ThePlantedKernelIsNamedFirst) {
  const Job job("cuda");
  const json report = job.report();
  EXPECT_EQ(report["complete"], true);
  for (const int rank : {0, 1}) expect_all_work(report, rank);
  for (const char* table : {"causes", "critical_path"}) {
    EXPECT_EQ(report[table][0]["name"], "planted");
    EXPECT_EQ(report[table][0]["rank"], 1);
    EXPECT_THAT(report[table][0]["site"].get<std::string>(),
                HasSubstr(line_with("accelerators/programs/cuda.c", "7planted")));
  }
  EXPECT_THAT(report["findings"][0]["text"].get<std::string>(),
              AllOf(StartsWith("The device kernel 'planted'"), HasSubstr("on rank 1")));
  EXPECT_NEAR(report["devices"][1]["busy_seconds"].get<double>(), 0.51, 0.011);
  EXPECT_EQ(report["devices"][0]["while_idle"][0]["name"], "MPI_Barrier");
  EXPECT_THAT(report["threads"], SizeIs(2));

  const Events events = job.events();
  events.expect_proper_nesting();
  EXPECT_THAT(events.with("rank", 0).named("thread_name").texts("text"),
              UnorderedElementsAre("device 0 stream 7", "device 0 stream 8"));
  EXPECT_EQ(events.with("rank", 0).named("operation_enter").with("kind", "copy").numbers("correlation"),
            events.with("rank", 0).named("sync_enter").with("name", "cudaMemcpy").numbers("correlation"));
}

TEST_F(GpuToolkit, EveryStoreKeepsTheKernels) {
  for (const std::string store : {"packed", "summary"}) {
    const Job job("cuda", {.options = "--store " + store});
    expect_all_work(job.report(), 1);
  }
}

TEST_F(GpuToolkit, AKernelThatOutlivesTheProgramIsSaidToBeMissing) {
  const Job job("cuda", {.ranks = 1, .arguments = "leave"});
  EXPECT_THAT(job.result().err, HasSubstr("CUPTI has no times for 1 of"));
  EXPECT_THAT(rows(job.report()["calls"], {{"name", "last"}}), IsEmpty());
}

TEST_F(GpuToolkit, AKillLosesNothingFromBeforeALongWait) {
  const Job job("cuda", {.ranks = 1, .arguments = "die", .status = 9});
  EXPECT_THAT(rows(job.report()["calls"], {{"name", "last"}, {"count", 1}}), SizeIs(1));
}

TEST_F(GpuToolkit, AnotherSubscriberLeavesTheProgramRunning) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("OTHER_SUBSCRIBER=1 " + tracing("cuda")).err, HasSubstr("another tool has CUPTI"));
  EXPECT_THAT(sandbox.report()["devices"], IsEmpty());
}

}  // namespace
}  // namespace hpctrace::test
