// NVTX, ROCTx, and wrapped calls that block for a device.
#include "test/system/accelerators/toolkit.hpp"
#include "test/system/user/outline.hpp"

namespace hpctrace::test {
namespace {

TEST_F(GpuToolkit, NvtxRangesAndMarksAreRegions) {
  const Job job("nvtx", {.ranks = 0});
  EXPECT_EQ(job.result().out, job.must("$PLAIN/nvtx").out);
  const Events events = job.events();
  EXPECT_EQ(outline(events), "outer(\u00e9\u20ac()) registered(across()) across() handed over() (unnamed)()");
  EXPECT_THAT(events.named("note"), IsEmpty());
  EXPECT_THAT(events.named("thread_name").texts("text"), ElementsAre("driver"));
  EXPECT_THAT(rows(job.report()["call_sites"], {{"name", "outer"}}).at(0)["site"].get<std::string>(),
              HasSubstr(line_with("accelerators/programs/nvtx.c", "\"outer\"")));
}

TEST_F(GpuToolkit, TheUsersNvtxToolGoesFirst) {
  const Sandbox sandbox;
  const Result result = sandbox.must("NVTX_INJECTION64_PATH=$PLAIN/libkokkos_tool.so hpctrace run $PLAIN/nvtx");
  EXPECT_THAT(result.err, HasSubstr("nothing was recorded"));
}

TEST(Roctx, RangesAndMarksOfEachLibraryAreRegions) {
  for (const std::string version : {"", "0", "1"}) {
    const Sandbox sandbox;
    sandbox.must("ROCP_TOOL_LIBRARIES=$PREFIX/lib/hpctrace/libhpctrace-roctx.so hpctrace run -o trace $PLAIN/roctx " +
                 version);
    EXPECT_EQ(outline(Events::read(sandbox)), "outer(mark() first(second()) second())") << version;
    EXPECT_THAT(rows(sandbox.report()["call_sites"], {{"name", "outer"}}).at(0)["site"].get<std::string>(),
                HasSubstr(line_with("accelerators/programs/roctx.c", "\"outer\"")));
  }
}

TEST(DeviceWaits, AWrappedCallThatBlocksIsNoWork) {
  const Sandbox sandbox;
  sandbox.must("echo 'int hipDeviceSynchronize(void);' >device.h && hpctrace wrap device.h -o device.so");
  for (const std::string store : {"ctf", "summary"}) {
    sandbox.must("hpctrace run --plugin device.so --store " + store + " -o " + store + " $PLAIN/hip_wait");
    const json report = sandbox.report(store);
    EXPECT_GE(report["threads"][0]["parts"]["device_wait"].get<double>(), 0.599) << store;
    EXPECT_LT(report["efficiency"]["device_parallel"].get<double>(), 0.5) << store;
    EXPECT_NEAR(report["efficiency"]["omp_parallel"].get<double>(), 1, 0.01) << store;
  }
  const json report = sandbox.report("ctf");
  EXPECT_THAT(rows(report["waits"], {{"kind", "device"}, {"name", "hipDeviceSynchronize"}, {"count", 1}}), SizeIs(2));
  EXPECT_EQ(report["findings"][0]["kind"], "device");
}

}  // namespace
}  // namespace hpctrace::test
