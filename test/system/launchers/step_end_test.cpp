// Slurm kills all that its tasks leave behind. test/system/cluster/slurm does the same under the real one.
#include <csignal>

#include "core/job/shepherd.hpp"
#include "test/system/launchers/stand_ins.hpp"

namespace hpctrace::test {
namespace {

class StepEnd : public testing::Test {
 protected:
  // Returns what the launcher says of its tasks.
  std::string expect_all_stored(const std::string& command, int ranks) {
    SCOPED_TRACE(command);
    Running job = sandbox.start("rm -rf trace ready; ulimit -c 0; " + command);
    if (command.find("stuck") != std::string::npos) {
      EXPECT_TRUE(eventually([&] { return fs::remove(sandbox.path() / "ready"); }));
      kill(std::ranges::min(sandbox.processes("launcher"), {}, [](pid_t pid) { return depth_of(pid); }), SIGTERM);
    }
    const Result result = job.wait();
    EXPECT_TRUE(fs::is_empty(sandbox.shared_memory()));
    EXPECT_THAT(result.err, Not(HasSubstr("stopped before it had stored")));
    expect_one_ring(sandbox, result, ranks);
    return result.out;
  }

  static int depth_of(pid_t pid) { return pid <= 1 ? 0 : 1 + depth_of(ProcessState(pid).parent()); }

  Sandbox sandbox;
};

const std::string around = "hpctrace run -o trace -- ";

TEST_F(StepEnd, ALoneTaskEndsNormally) {
  EXPECT_EQ(expect_all_stored(around + srun("1 1") + ring_ends, 1), "task 0: status 0\n");
  EXPECT_EQ(expect_all_stored(srun("1 1") + around + ring_ends, 1), "task 0: status 0\n");
  EXPECT_EQ(expect_all_stored(with_preload + srun("1 1") + ring_ends, 1), "task 0: status 0\n");
}

TEST_F(StepEnd, SlurmLearnsHowALoneTaskDied) {
  const std::string job = with_preload + srun("1 1") + ring_ends;
  EXPECT_EQ(expect_all_stored(job + "segfault", 1), "task 0: signal 11\n");
  EXPECT_EQ(expect_all_stored(job + "killed", 1), "task 0: signal 9\n");
  EXPECT_EQ(expect_all_stored(job + "immediate_exit", 1), "task 0: status 3\n");
  EXPECT_EQ(expect_all_stored(job + "stuck", 1), "task 0: signal 15\n");
}

TEST_F(StepEnd, RanksThatWaitForADeadOneDoNotHoldUpTheNewsOfIt) {
  for (const std::string shape : {"1 2", "2 1"})
    EXPECT_EQ(expect_all_stored(srun(shape) + around + ring_ends + "segfault", 2),
              "task 1: signal 11\ntask 0: signal 15\n");
}

TEST_F(StepEnd, AnAbortKillsAllAtOnce) { expect_all_stored(with_preload + srun("2 1") + ring_ends + "mpi_abort", 2); }

TEST_F(StepEnd, ATaskIsAScript) {
  // Only the script is told to end.
  expect_all_stored(with_preload + srun("1 1") + "sh -c '" + ring_ends + "stuck; true'", 1);
  expect_all_stored(srun("1 1") + "sh -c '" + with_preload + ring_ends + "segfault; true'", 1);
}

TEST_F(StepEnd, AProcessWithoutAShepherdWaitsItself) {
  sandbox.must(srun("1 1") + "sh -c 'HPCTRACE_OUTPUT=trace OMP_TOOL_LIBRARIES=$LIBRARY $PLAIN/regions; true'");
  EXPECT_THAT(Events::read(sandbox).named("implicit_task_enter"), SizeIs(8));
}

TEST_F(StepEnd, TheProgramInheritsAllAsItWas) {
  const std::string job = "env --ignore-signal=PIPE --block-signal=URG " + srun("1 1") + "env --ignore-signal=CHLD ";
  const std::string program = "$PLAIN/signals state";
  const std::string untraced = sandbox.must(job + "LD_PRELOAD=$PLAIN/libearly_thread.so " + program).out;
  EXPECT_THAT(untraced, AllOf(HasSubstr("task 1\n"), HasSubstr("the early thread lives")));
  EXPECT_EQ(sandbox.must(job + "LD_PRELOAD=$LIBRARY:$PLAIN/libearly_thread.so " + program).out, untraced);
}

TEST_F(StepEnd, SignalsReachATaskOnce) {
  for (const std::string way : {"leader", "one_by_one"}) {
    EXPECT_EQ(sandbox.must(srun("1 1") + "setsid env LD_PRELOAD=$LIBRARY $PLAIN/signals " + way).out,
              "counted\ntask 0: status 0\n");
  }
}

}  // namespace
}  // namespace hpctrace::test
