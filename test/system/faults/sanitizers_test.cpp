// Only in a build with sanitizers: that they watch what they are said to watch.
#include <gtest/gtest-spi.h>

#include <csignal>

#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

void crash_the_collector() {
  const Sandbox sandbox;
  Running job = sandbox.start("exec " + tracing("endings"));
  ASSERT_TRUE(eventually([&] { return fs::exists(sandbox.path() / "ready"); }));
  // Its forks for LTTng's daemons have its name too, for a moment.
  std::vector<pid_t> collectors;
  ASSERT_TRUE(eventually([&] { return (collectors = sandbox.processes("hpctrace-collector")).size() == 1; }));
  kill(collectors.front(), SIGSEGV);
  ASSERT_TRUE(eventually([&] { return status_of(collectors.front()).value_or(ProcessStatus{.zombie = true}).zombie; }));
  kill(-job.pid(), SIGINT);
  job.wait();
}

TEST(Sanitizers, AReportFromTheCollectorFailsTheTest) {
  EXPECT_NONFATAL_FAILURE(crash_the_collector(), "AddressSanitizer: SEGV");
}

TEST(Sanitizers, TheLibrariesThatEnterAProgramHaveTraps) {
  const Sandbox sandbox;
  EXPECT_EQ(
      sandbox
          .must("for library in $LIBRARY $PREFIX/lib/hpctrace/{libhpctrace-{recorder,ompt,user,direct}.so,mpi/*}; "
                "do objdump -d $library | grep -qw ud1 || echo $library; done")
          .out,
      "");
}

}  // namespace
}  // namespace hpctrace::test
