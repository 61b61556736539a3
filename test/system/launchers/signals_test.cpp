// To the program and to whoever started it, `hpctrace run` is not there.
#include <csignal>

#include "core/job/shepherd.hpp"
#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

TEST(Signals, EachArrivesOnce) {
  const Sandbox sandbox;
  for (const std::string way : {"group", "leader", "one_by_one"})
    EXPECT_EQ(sandbox.must("exec hpctrace run -- $PLAIN/signals " + way).out, "counted\n") << way;
  EXPECT_EQ(sandbox.must("exec hpctrace run -- $PLAIN/signals queue").out,
            "sum 210\nsignal " + std::to_string(SIGRTMIN) + " arrived 20 times\ncounted\n");
}

TEST(Signals, CtrlCArrivesOnce) {
  const Sandbox sandbox;
  const Result result = sandbox.must(
      "(until test -e ready; do sleep 0.01; done; printf '\\3'; until test -s counts; do sleep 0.01; done) | "
      "script -qec 'exec hpctrace run -- $PLAIN/signals interrupt >counts' /dev/null");
  EXPECT_EQ(read_file(sandbox.path() / "counts"), "counted\n") << result.out;
}

TEST(Signals, MasksAndIgnoredSignalsAreInherited) {
  const Sandbox sandbox;
  for (const std::string state :
       {"env --ignore-signal=INT,CHLD,XFSZ --block-signal=TERM,USR1 ", "env --default-signal "}) {
    EXPECT_EQ(sandbox.must(state + "hpctrace run -- $PLAIN/signals state").out,
              sandbox.must(state + "$PLAIN/signals state").out);
  }
}

TEST(Signals, TheJobStopsAndContinuesAsOne) {
  const Sandbox sandbox;
  Running job = sandbox.start("exec hpctrace run -- sleep 600");
  ASSERT_TRUE(eventually([&] { return sandbox.processes("sleep").size() == 1; }));
  const pid_t run = job.pid();
  const pid_t program = sandbox.processes("sleep").front();
  const auto both_become = [&](bool stopped) {
    return eventually(
        [&] { return ProcessState(run).is_stopped() == stopped && ProcessState(program).is_stopped() == stopped; },
        20s);
  };
  for (const auto& [signal, stopped, continued] : std::vector<std::array<int, 3>>{{SIGTSTP, -run, -run},
                                                                                  {SIGTSTP, run, run},
                                                                                  {SIGTTIN, -run, run},
                                                                                  {SIGSTOP, -run, run},
                                                                                  {SIGSTOP, program, program},
                                                                                  {SIGSTOP, program, run}}) {
    SCOPED_TRACE(testing::PrintToString(std::array{signal, stopped, continued, run}));
    kill(stopped, signal);
    ASSERT_TRUE(both_become(true));
    kill(continued, SIGCONT);
    ASSERT_TRUE(both_become(false));
    // Until it has had a turn on a core, it cannot take the next stop in hand.
    const fs::path status = "/proc/" + std::to_string(run) + "/status";
    ASSERT_TRUE(eventually([&] { return read_file(status).value_or("").find("State:\tS") != std::string::npos; }));
  }
  kill(run, SIGXCPU);
  EXPECT_EQ(job.wait().status, 128 + SIGXCPU);
}

TEST(Limits, NoneChangesTheStatus) {
  const Sandbox sandbox;
  // Its output goes through a pipe, which no limit on files touches.
  const auto run_under = [&](const std::string& limit, const std::string& command, const std::string& user = "") {
    const Result result = sandbox.run("set -o pipefail; rm -rf trace; " + user + "bash -c 'exec 3>&- 4>&-; ulimit " +
                                      limit + "; exec " + command + "' 2>&1 | cat");
    EXPECT_EQ(result.status, 0) << limit << "\n" << result.out;
    return result.out;
  };
  for (const std::string limit : {"-s 64", "-s 4000000 -v 6000000"}) {
    if (!can_run_under(limit)) continue;
    EXPECT_THAT(run_under(limit, "hpctrace run -o trace -- $PLAIN/regions"), HasSubstr("It is whole")) << limit;
  }
  // Root knows no limit on processes, and another user may not see the build.
  sandbox.must("mkdir bin lib; cp $PREFIX/bin/hpctrace bin; cp $LIBRARY lib");
  for (const std::string limit : {"-f 0", "-n 5", "-u 1"}) {
    if (!can_run_under(limit)) continue;
    EXPECT_THAT(run_under(limit, "bin/hpctrace run -o trace -- echo ran", as_ordinary_user()),
                AllOf(HasSubstr("ran\n"), HasSubstr("ulimit " + limit.substr(0, 2)), Not(HasSubstr("Choose"))));
  }
}

}  // namespace
}  // namespace hpctrace::test
