// Each program runs untraced and traced. Its output, exit status, threads, affinity and signals must be the same.
#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

class Unchanged : public testing::Test {
 protected:
  // `setting` is shell code that comes first. Returns the traced run.
  Result compare(const std::string& command, const std::string& options = "", const std::string& setting = "") {
    const auto run = [&](const std::string& probe, const std::string& tracer) {
      return sandbox.run("(" + setting + "\nPROBE=" + probe + " exec " + tracer + command + ")");
    };
    const Result untraced = run("untraced", "");
    Result traced = run("traced", "hpctrace run -o trace " + options + " -- ");
    EXPECT_EQ(untraced.status, 0) << untraced.err;
    EXPECT_EQ(traced.status, 0) << traced.err;
    EXPECT_EQ(traced.out, untraced.out);
    EXPECT_EQ(sandbox.must("sort traced").out, sandbox.must("grep -q Threads untraced && sort untraced").out);
    return traced;
  }

  // Fails the test unless the trace is whole.
  std::map<std::string, int> calls() {
    const json report = sandbox.report();
    EXPECT_TRUE(report["complete"]) << report["flaws"];
    std::map<std::string, int> counts;
    for (const json& row : report["calls"]) counts[row["name"]] += row["count"].get<int>();
    return counts;
  }

  Sandbox sandbox;
};

TEST_F(Unchanged, GccsOpenMpKeepsItsThreadsAndTheirPinning) {
  for (const char* scenario : {"countdown", "scan", "doacross", "big_stack", "pinning"}) {
    SCOPED_TRACE(scenario);
    compare(std::string("$PLAIN/probed_gcc_results ") + scenario, "", "ulimit -s 65536; export OMP_PROC_BIND=true");
    EXPECT_GE(sandbox.report()["openmp"][0]["parallel_regions"], 1);
    sandbox.must("rm -r trace");
  }
}

TEST_F(Unchanged, SampledAtTheHighestRate) {
  for (const char* program : {"signalled everything", "signalled_asan plain_parts"}) {
    SCOPED_TRACE(program);
    compare(std::string("$PLAIN/") + program, "--sample 10000", "export ASAN_OPTIONS=detect_leaks=0");
    EXPECT_THAT(Events::read(sandbox).named("sample"), Not(IsEmpty()));
    EXPECT_TRUE(sandbox.report()["complete"]);
    sandbox.must("rm -r trace");
  }
}

TEST_F(Unchanged, NoSampleOutlivesAnExec) {
  EXPECT_EQ(sandbox.must("hpctrace run --sample 10000 -- $PLAIN/signalled execs").out,
            sandbox.must("$PLAIN/signalled execs").out);
}

TEST_F(Unchanged, FunctionsThatMpiLacksStayAbsent) { compare("$MPICH/probed_optional"); }

TEST_F(Unchanged, ProgramUnderAddressSanitizer) {
  const char* setting = "export UCX_MEM_EVENTS=no ASAN_OPTIONS=detect_leaks=0";
  EXPECT_EQ(compare("$MPICH/mpiexec -n 2 $MPICH/probed_asan", "", setting).out, "ok\n");
  EXPECT_EQ(calls()["MPI_Sendrecv"], 2);
}

TEST_F(Unchanged, PendingCancellationWaitsForTheProgramsOwnPoint) {
  EXPECT_EQ(compare("$MPICH/hard_threads cancelled", "--buffer-size 64K").out, "calls returned 1, cancelled 1\n");
  EXPECT_EQ(calls()["MPI_Comm_rank"], 50'000);
}

TEST_F(Unchanged, NoEventIsLostWithoutAFreeDescriptor) {
  compare("$MPICH/hard_threads no_descriptor", "--buffer-size 256K");
  auto counts = calls();
  EXPECT_EQ(counts["MPI_Comm_rank"], 1000);
  EXPECT_EQ(counts["MPI_Comm_size"], 200'000);
}

TEST_F(Unchanged, ShortThreadsEachKeepTheirOwnEvents) {
  compare("$MPICH/hard_threads short_lived", "--buffer-size 256K");
  EXPECT_EQ(calls()["MPI_Comm_rank"], 3000);
  const auto threads = Events::read(sandbox).named("MPI_Comm_rank_enter").numbers("thread");
  EXPECT_THAT(std::set(threads.begin(), threads.end()), SizeIs(3000));
}

TEST_F(Unchanged, ThreadOnTheSmallestStack) {
  compare("$MPICH/hard_threads tiny_stack");
  EXPECT_EQ(calls()["MPI_Comm_rank"], 1);
}

TEST_F(Unchanged, ThreadSaysWhoStartedIt) {
  compare("$MPICH/hard_threads family");
  const Events origins = Events::read(sandbox).named("thread_origin");
  EXPECT_THAT(origins.numbers("thread"), ElementsAre(1, 2));
  EXPECT_THAT(origins.numbers("parent"), ElementsAre(0, 1));
  EXPECT_THAT(origins.with("thread", 1).numbers("age"), ElementsAre(Gt(49'000'000)));
}

TEST_F(Unchanged, WarningsStayOutOfAFileThatTookStandardError) {
  for (const char* scenario : {"stderr_reused", "stderr_reused_late"}) {
    const Result traced = compare(std::string("$PLAIN/hard_process ") + scenario);
    EXPECT_EQ(traced.out, "descriptor 2 has 13 bytes\n");
    EXPECT_THAT(sandbox.report()["notes"].dump(), HasSubstr("never begun"));
    sandbox.must("rm -r trace");
  }
  // Here the collector speaks.
  EXPECT_EQ(compare("$PLAIN/hard_process stderr_reused", "--stop-after 50ms").out, "descriptor 2 has 13 bytes\n");
}

TEST_F(Unchanged, WarningIntoAClosedPipeRaisesNoSignal) {
  sandbox.must(
      "mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; PROBE=traced LD_PRELOAD=$LIBRARY $PLAIN/hard_process mistakes 2>&5");
  EXPECT_THAT(sandbox.must("cat traced").out, AllOf(HasSubstr("Threads"), Not(HasSubstr("arrived"))));
}

TEST_F(Unchanged, SubreaperFindsOnlyItsOwnChildren) {
  EXPECT_EQ(compare("$PLAIN/hard_process subreaper").out, "reaped 3\n");
  EXPECT_EQ(calls()["step"], 1000);
}

TEST_F(Unchanged, SignalHandlerRecordsInMidRecord) {
  compare("$PLAIN/hard_process handler_records");
  EXPECT_EQ(json(calls()), json::parse(sandbox.must("cat counts").out));
  EXPECT_THAT(sandbox.report()["threads"], SizeIs(1));
}

TEST_F(Unchanged, SignalHandlerJumpsOutOfARecord) {
  compare("$PLAIN/hard_process handler_jumps");
  EXPECT_EQ(calls()["step"], 1000);
}

TEST_F(Unchanged, SharedMemoryThatIsRemovedInMidRunLosesNothing) {
  compare("$PLAIN/hard_process memory_removed", "--buffer-size 256K");
  EXPECT_EQ(calls()["step"], 201'000);
  EXPECT_FALSE(fs::exists(sandbox.path() / "trace-2"));
}

TEST_F(Unchanged, TightLimitsStillGiveAWholeTrace) {
  for (const char* limit : {"-s 64", "-s 4000000 -v 3000000", "-f 1000", "-n 24"}) {
    if (!can_run_under(limit)) continue;
    SCOPED_TRACE(limit);
    compare("$PLAIN/hard_process steps", "", std::string("ulimit ") + limit);
    EXPECT_EQ(calls()["step"], 1000);
    sandbox.must("rm -r trace");
  }
}

TEST_F(Unchanged, LimitThatLeavesNoRoomIsNamed) {
  install_into(sandbox, "installed");
  sandbox.must("cp $PLAIN/hard_process . && chmod -R a+rwX . $HPCTRACE_SHM_DIR");
  for (const auto& [limit, named] : {std::pair("-f 16", "ulimit -f is 16"), std::pair("-u 1", "ulimit -u is 1")}) {
    const Result traced = sandbox.must(as_ordinary_user() + "bash -c 'ulimit " + limit +
                                       "; LD_PRELOAD=$PWD/installed/lib/libhpctrace.so exec ./hard_process steps'");
    EXPECT_THAT(traced.err, HasSubstr(named));
  }
}

TEST_F(Unchanged, EachKindOfMistakeIsWarnedOf) {
  EXPECT_THAT(compare("$PLAIN/hard_process mistakes").err,
              AllOf(HasSubstr("'solve' was ended without a begin"), HasSubstr("while 'inner' was open")));
}

TEST_F(Unchanged, PauseEndsWhenTheProgramSaysSo) {
  compare("$PLAIN/hard_process resume");
  const Events events = Events::read(sandbox);
  for (const int thread : {0, 1}) {
    const Events own = events.with("thread", thread);
    ASSERT_THAT(own.named("recording_resumed"), SizeIs(1));
    EXPECT_GT(own.named("region_enter").back().time - own.named("recording_resumed").front().time, 0.299);
  }
}

}  // namespace
}  // namespace hpctrace::test
