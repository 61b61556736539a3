#include "test/system/recording/hybrid_counts.hpp"

namespace hpctrace::test {
namespace {

void expect_refusal(const Sandbox& sandbox, const std::string& command, int status, const std::string& text) {
  const Result result = sandbox.run(command);
  EXPECT_EQ(result.status, status) << command;
  EXPECT_EQ(result.out, "") << command;
  EXPECT_THAT(result.err, AllOf(StartsWith("hpctrace: "), HasSubstr(text), HasOnce("\n"))) << command;
}

TEST(BadInput, EachGetsOneMessageAndLeavesNothing) {
  const Sandbox sandbox;
  expect_refusal(sandbox, "hpctrace run -- ./missing", 127, "cannot run ./missing: no such file");
  expect_refusal(sandbox, "hpctrace run missing", 127, "not in PATH");
  expect_refusal(sandbox, "hpctrace run -- $SOURCE/CMakeLists.txt", 126, "not an executable");
  expect_refusal(sandbox, "hpctrace run", 2, "needs a COMMAND");
  expect_refusal(sandbox, "hpctrace run -o", 2, "--output");
  expect_refusal(sandbox, "hpctrace run -o /dev/null/trace -- echo ran", 2, "Not a directory");
  expect_refusal(sandbox, "hpctrace run --keep-row -- echo ran", 2, "Did you mean --keep-raw?");
  expect_refusal(sandbox, "hpctrace run --ouput there -- echo ran", 2, "Did you mean --output?");
  expect_refusal(sandbox, "hpctrace run --mode fast -- echo ran", 2, "Use collector, direct or auto");
  expect_refusal(sandbox, "hpctrace run --max-size huge -- echo ran", 2, "such as 512K");
  expect_refusal(sandbox, "hpctrace run --ranks 3-1 -- echo ran", 2, "0,4-7");
  expect_refusal(sandbox, "hpctrace run --exclude colectives -- echo ran", 2, "collectives");
  expect_refusal(sandbox, "hpctrace run --start-after 2 --stop-after 1 -- echo ran", 2, "must be later");
  expect_refusal(sandbox, "HPCTRACE_VERBOSE=maybe hpctrace run -- echo ran", 2, "HPCTRACE_VERBOSE cannot be 'maybe'");
  expect_refusal(sandbox, "HPCTRACE_OUPUT=x hpctrace run -- echo ran", 2, "Did you mean HPCTRACE_OUTPUT?");
  expect_refusal(sandbox, "hpctrace reprot .", 2, "Did you mean report?");
  expect_refusal(sandbox, "hpctrace report one two", 2, "takes one DIR");
  for (const std::string command : {"report", "where", "finish"}) {
    expect_refusal(sandbox, "hpctrace " + command + " .", 2, "is not a trace");
    expect_refusal(sandbox, "hpctrace " + command + " missing", 2, "No such file");
    expect_refusal(sandbox, "hpctrace " + command + " $LIBRARY", 2, "not a folder");
  }
  EXPECT_TRUE(fs::is_empty(sandbox.path()));
}

TEST(BadInput, ATraceIsNeverOverwritten) {
  const Job job("hybrid");
  expect_refusal(job, tracing("regions", {.ranks = 0}), 2, "already holds a trace");
  EXPECT_THAT(job.must("HPCTRACE_OUTPUT=trace LD_PRELOAD=$LIBRARY $PLAIN/regions").err, HasSubstr("trace-2"));
  expect_hybrid(job.events());
}

TEST(BadInput, ValuesWorkAsPeopleTypeThem) {
  const Sandbox sandbox;
  const Result result = sandbox.must(
      "HPCTRACE_VERBOSE=' True ' HPCTRACE_KEEP_RAW=ON HPCTRACE_MODE=Collector HPCTRACE_BUFFER_SIZE='1 MiB' "
      "HPCTRACE_OUTPUT=' a b/c d/ ' LD_PRELOAD=$LIBRARY $PLAIN/regions && test -d 'a b/c d/raw'");
  EXPECT_THAT(result.err, HasSubstr("clock: "));
  EXPECT_EQ(sandbox.report("a b/c d")["complete"], true);
}

TEST(BadInput, InsideAProgramItWarnsOnceAndRunsOn) {
  const Sandbox sandbox;
  const std::string job = "$MPICH/mpiexec -env LD_PRELOAD $LIBRARY -n 2 $MPICH/hybrid";
  EXPECT_THAT(sandbox.must("HPCTRACE_MODE=colector " + job).err, HasOnce("HPCTRACE_MODE cannot be"));
  expect_hybrid(Events::read(sandbox, "hpctrace-trace/ctf"));
  for (const std::string variable : {"HPCTRACE_OUTPUT", "HPCTRACE_SHM_DIR"}) {
    const Result result = sandbox.must(variable + "=/dev/null/x " + job);
    EXPECT_EQ(result.out, "sum 330\n");
    EXPECT_THAT(result.err, AllOf(HasOnce("The program runs untraced"), HasSubstr("Set " + variable)));
  }
}

TEST(Doctor, PassesASoundMachineAndGivesTheFixForEachFault) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("hpctrace doctor $MPICH/hybrid").out,
              AllOf(HasSubstr("libmpich"), HasSubstr("libomp"), Not(HasSubstr("FAULT"))));
  const auto expect_fault = [&](const std::string& command, const std::string& fix) {
    const Result result = sandbox.run(command);
    EXPECT_EQ(result.status, 1) << command;
    EXPECT_THAT(result.out, AllOf(HasSubstr("FAULT"), HasSubstr(fix)));
  };
  expect_fault("PATH=$PREFIX/bin hpctrace doctor", "lttng-tools");
  expect_fault("HPCTRACE_SHM_DIR=/dev/null/x hpctrace doctor", "HPCTRACE_SHM_DIR");
  expect_fault("HPCTRACE_CLOK=auto hpctrace doctor", "Did you mean HPCTRACE_CLOCK?");
  expect_fault("OMP_TOOL=disabled hpctrace doctor", "Unset OMP_TOOL");
  expect_fault("hpctrace doctor ./missing", "Check the path");
  EXPECT_TRUE(fs::is_empty(sandbox.path()));
}

}  // namespace
}  // namespace hpctrace::test
