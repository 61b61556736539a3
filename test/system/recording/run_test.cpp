// The ways to start a trace, and what each leaves.
#include "test/system/recording/hybrid_counts.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Recording, "hybrid");

const std::string hybrid = "$MPICH/mpiexec -n 2 $MPICH/hybrid";
const std::string preloaded = "$MPICH/mpiexec -env LD_PRELOAD $LIBRARY -env HPCTRACE_OUTPUT trace -n 2 $MPICH/hybrid";

TEST_P(Recording, RecordsExactlyWhatTheProgramDoes) {
  const Job job("hybrid", {.mpi = GetParam()});
  const Events events = job.events();
  expect_hybrid(events);
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 5, 40}, Traffic{1, 0, 5, 40}));
  const json report = job.report();
  EXPECT_EQ(report["transport"], "lttng");
  EXPECT_EQ(report["events"], events.size());
  EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Allreduce"}, {"count", 5}}), SizeIs(2));
  EXPECT_THAT(rows(report["openmp"], {{"parallel_regions", 5}, {"implicit_tasks", 15}, {"explicit_tasks", 20}}),
              SizeIs(2));
  EXPECT_THAT(job.must("ls -A trace").out, "ctf\nhpctrace.xml\n");
}

TEST_P(Recording, EventsCarryArgumentsContextAndLabels) {
  const Events events = Job("hybrid", {.mpi = GetParam()}).events().with("rank", 1);
  const ReadEvent call = events.named("MPI_Sendrecv_enter").at(0);
  EXPECT_EQ(call.number("dest"), 0);
  EXPECT_EQ(call.number("sendcount"), 1);
  EXPECT_EQ(call.number("recvtag"), 7);
  EXPECT_EQ(call.number("omp_thread"), 0);
  EXPECT_EQ(call.number("parallel"), events.named("parallel_enter").at(0).number("parallel"));
  EXPECT_EQ(call.number("depth"), 4);  // In the region, its implicit task and the masked block.
  const auto at = [](std::string_view text) { return line_with("recording/programs/hybrid.c", text); };
  EXPECT_THAT(events.named("parallel_enter").texts("name"), Each("parallel step at " + at("omp parallel")));
  EXPECT_THAT(events.named("task_enter").texts("name"), Each("task step at " + at("omp task\n")));
  EXPECT_THAT(events.named("lock_wait_enter").texts("name"), Each("critical_wait step at " + at("omp critical")));
}

TEST_P(Recording, WorksInsideTheLauncher) {
  const Sandbox sandbox;
  const std::string mpi = "$PREFIX/programs/" + GetParam();
  EXPECT_THAT(sandbox.must(mpi + "/mpiexec -n 2 hpctrace run -o trace -- " + mpi + "/hybrid").err,
              HasOnce("It is whole"));
  expect_hybrid(Events::read(sandbox));
}

TEST(Launch, KeepsTheStatusAndTheOutput) {
  const Job job("hybrid", {.arguments = "3", .status = 3});
  EXPECT_EQ(job.result().out, "sum 330\n");
  EXPECT_THAT(job.result().err, AllOf(StartsWith("done\nhpctrace: the trace is in trace: 2 ranks"),
                                      HasSubstr("It is whole."), HasSubstr("hpctrace report trace")));
  EXPECT_THAT(job.must("hpctrace report trace").out,
              AllOf(HasSubstr("MPI_Allreduce"), HasSubstr(line_with("recording/programs/hybrid.c", "MPI_Allreduce("))));
}

TEST(Launch, RawDataIsAnLttngTrace) {
  const Job job("hybrid", {.options = "--keep-raw"});
  const std::string packets = job.must("babeltrace2 trace/raw | cut -d, -f1-3").out;
  EXPECT_THAT(packets, AllOf(HasSubstr("hpctrace:packet"), HasSubstr("rank = 1, thread = 2")));
}

TEST(Launch, ThePreloadAloneFinishesTheTrace) {
  const Sandbox sandbox;
  sandbox.must(preloaded);
  expect_hybrid(Events::read(sandbox));
}

TEST(Launch, TheToolVariableAloneFinishesTheTrace) {
  const Sandbox sandbox;
  const Result result = sandbox.must(
      "OMP_TOOL_VERBOSE_INIT=stderr LD_LIBRARY_PATH=$PREFIX/lib OMP_TOOL_LIBRARIES=libhpctrace.so $PLAIN/regions");
  EXPECT_THAT(result.err, HasSubstr("Tool was started"));
  EXPECT_THAT(Events::read(sandbox, "hpctrace-trace/ctf").named("implicit_task_enter"), SizeIs(8));
}

TEST(Launch, BothAtOnceRecordEachEventOnce) {
  const Sandbox sandbox;
  sandbox.must("OMP_TOOL_LIBRARIES=$LIBRARY " + preloaded);
  expect_hybrid(Events::read(sandbox));
}

TEST(Launch, TheToolVariableInAnMpiJobGivesOpenMpOnly) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("HPCTRACE_OUTPUT=trace OMP_TOOL_LIBRARIES=$LIBRARY " + hybrid).err,
              HasOnce("MPI needs the preload"));
  const Events events = Events::read(sandbox);
  for (const int rank : {0, 1}) expect_hybrid_openmp(events, rank);
  EXPECT_THAT(events.mpi_calls(0), IsEmpty());
}

TEST(Launch, MpiIsTracedWithToolsDisabled) {
  const Sandbox sandbox;
  sandbox.must("OMP_TOOL=disabled " + preloaded);
  const Events events = Events::read(sandbox);
  expect_hybrid_mpi(events, 1);
  EXPECT_THAT(events.named("parallel_enter"), IsEmpty());
}

TEST(Launch, VerboseTellsWhatWasChosen) {
  EXPECT_THAT(Job("hybrid", {.options = "--verbose --clock Monotonic"}).result().err,
              AllOf(HasSubstr("MPI back end: "), HasSubstr("clock: CLOCK_MONOTONIC"), HasSubstr("transport: lttng"),
                    HasSubstr("granted: thread_begin")));
}

TEST(Launch, WithoutLttngAFileIsUsedAndTheReasonGiven) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("PATH=$PREFIX/bin " + tracing("hybrid")).err,
              HasOnce("because lttng-sessiond is not in PATH"));
  expect_hybrid(Events::read(sandbox));
  EXPECT_EQ(sandbox.report()["transport"], "file");
}

TEST(Launch, TwoJobsInOneFolderNeverMix) {
  const Sandbox sandbox;
  sandbox.must(preloaded + " & " + preloaded + " & hpctrace run -- " + hybrid + " & hpctrace run -- " + hybrid +
               " & wait");
  for (const std::string folder : {"trace", "trace-2", "hpctrace-trace", "hpctrace-trace-2"})
    expect_hybrid(Events::read(sandbox, folder + "/ctf"));
}

TEST(Launch, TheProgramNoticesNothing) {
  const Sandbox sandbox;
  sandbox.must("hpctrace run -o trace -- $MPICH/tidy_daemon");
  EXPECT_EQ(Events::read(sandbox).mpi_calls(0), (Counts{{"Initialized", 3}}));
}

TEST(Launch, ProgramsWithoutMpiBehaveAsUntraced) {
  const Sandbox sandbox;
  const Result result = sandbox.must("export LD_PRELOAD=$LIBRARY; $PLAIN/stand_in && $PLAIN/weak_probe && ls -A");
  EXPECT_EQ(result.out, "42 7\nserial\n");
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(sandbox.must("hpctrace run true && test -z \"$(ls -A)\"").err, HasSubstr("nothing was recorded"));
}

}  // namespace
}  // namespace hpctrace::test
