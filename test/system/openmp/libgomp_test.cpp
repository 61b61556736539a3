// Programs that GCC built stay on libgomp, and behave as they do untraced. The values are from their comments.
#include <set>

#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

// Runs it both ways, and returns the events. Empty `output` stands for whatever it prints untraced.
Events expect_unchanged(const std::string& set_up, const std::string& command, const std::string& output,
                        const std::string& options = "") {
  const Sandbox sandbox;
  const std::string untraced = sandbox.must(set_up + " " + command).out;
  EXPECT_EQ(output.empty() ? untraced : output + "\n", untraced);
  const Result traced = sandbox.must(set_up + " hpctrace run -o trace " + options + " -- " + command);
  EXPECT_EQ(traced.out, untraced);
  EXPECT_THAT(traced.err, Not(HasSubstr("not traced")));
  EXPECT_EQ(sandbox.report()["complete"], true);
  Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  return events;
}

struct Scenario {
  std::string name;
  std::string output;
  std::size_t regions;
  std::string set_up{};
};
std::ostream& operator<<(std::ostream& stream, const Scenario& scenario) { return stream << scenario.name; }

using GccResults = testing::TestWithParam<Scenario>;
INSTANTIATE_TEST_SUITE_P(, GccResults,
                         testing::Values(Scenario{"countdown", "100", 1}, Scenario{"scan", "4950", 1},
                                         Scenario{"doacross", "0 7", 2},
                                         Scenario{"big_stack", "2", 1, "ulimit -s 65536;"},
                                         Scenario{"pinning", "", 1, "env -u OMP_NUM_THREADS OMP_PROC_BIND=true"},
                                         Scenario{"task_reductions", "4 4950 4950", 2}, Scenario{"task_data", "12", 1},
                                         Scenario{"discarded_tasks", "0", 1, "OMP_CANCELLATION=true"},
                                         Scenario{"forked", "1 1", 1}, Scenario{"own_threads", "8", 4},
                                         Scenario{"old_abi", "3 7", 1}),
                         [](const auto& instance) { return instance.param.name; });

TEST_P(GccResults, AreTheSameTraced) {
  const auto& [name, output, regions, set_up] = GetParam();
  EXPECT_THAT(expect_unchanged(set_up, "$PLAIN/gcc_results " + name, output).named("parallel_enter"), SizeIs(regions));
}

TEST(Libgomp, PausedAndFilteredRunsGiveTheSameResults) {
  const std::string command = "$PLAIN/gcc_results task_reductions";
  EXPECT_THAT(expect_unchanged("", command, "4 4950 4950", "--start-paused").named("task_enter"), IsEmpty());
  const Events events = expect_unchanged("", command, "4 4950 4950", "--exclude parallel");
  EXPECT_THAT(events.named("task_enter"), SizeIs(4 + 14 + 100));
  EXPECT_THAT(events.named("barrier_enter").with("kind", "join_barrier"), IsEmpty());
}

TEST(Libgomp, CxxObjectsAndExceptions) {
  EXPECT_THAT(expect_unchanged("", "$PLAIN/objects", "8 caught, 0 alive").named("task_enter"), SizeIs(8));
}

TEST(Libgomp, Fortran) {
  const Events events = expect_unchanged("", "$PLAIN/fortran_openmp", "55 3");
  EXPECT_THAT(events.named("parallel_enter").texts("site"),
              ElementsAre(EndsWith(line_with("openmp/programs/fortran.f90", "omp parallel"))));
  EXPECT_THAT(events.named("work_enter").numbers("count"), ElementsAre(10, 10, 10));
  EXPECT_THAT(events.named("lock_acquired"), SizeIs(6));
  EXPECT_THAT(events.named("lock_nested"), SizeIs(6));
}

struct Loading {
  std::string name;
  std::string set_up;
  std::string arguments;
  std::string output;
  std::size_t runtimes;
};
std::ostream& operator<<(std::ostream& stream, const Loading& loading) { return stream << loading.name; }

// A preloaded libgomp stands for the program's own, which takes the calls of all plug-ins that are not bound deeply.
const std::string global = "LD_PRELOAD=libgomp.so.1";
using Plugins = testing::TestWithParam<Loading>;
INSTANTIATE_TEST_SUITE_P(, Plugins,
                         testing::Values(Loading{"AtOnce", "", "now $PLAIN/kernel.so", "0 2 3", 2},
                                         Loading{"Lazily", "", "lazy $PLAIN/kernel.so", "0 2 3", 2},
                                         Loading{"BehindTheProgramsOwn", global, "lazy $PLAIN/kernel.so one", "3 2 3",
                                                 1},
                                         Loading{"BoundDeeply", global, "deep $PLAIN/kernel.so", "3 2 3", 2}),
                         [](const auto& instance) { return instance.param.name; });

TEST_P(Plugins, EachReachesItsOwnLibgomp) {
  const auto& [name, set_up, arguments, output, runtimes] = GetParam();
  const Events events = expect_unchanged(set_up, "$PLAIN/host " + arguments + " $PLAIN/private_kernel.so", output);
  EXPECT_THAT(events.named("parallel_enter").numbers("requested_threads"), ElementsAre(1, 2, 1, 3));
  const auto named = events.named("property").with("key", "openmp_runtime").texts("value");
  EXPECT_THAT(std::set(named.begin(), named.end()), SizeIs(runtimes));
}

TEST(Libgomp, BesideLibompEachRegionIsRecordedOnce) {
  const Events events = expect_unchanged("", "$PLAIN/host lazy $PLAIN/clang_kernel.so $PLAIN/kernel.so", "0 2 3");
  const auto regions = events.named("parallel_enter").numbers("parallel");
  EXPECT_THAT(regions, SizeIs(4));
  EXPECT_THAT(std::set(regions.begin(), regions.end()), SizeIs(4));
}

void expect_hybrid(const Sandbox& sandbox, const std::string& runtime) {
  const Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  EXPECT_THAT(events.named("property").with("key", "openmp_runtime").texts("value"),
              AllOf(SizeIs(2), Each(HasSubstr(runtime))));
  EXPECT_THAT(
      rows(sandbox.report()["openmp"], {{"parallel_regions", 5}, {"implicit_tasks", 15}, {"explicit_tasks", 20}}),
      SizeIs(2));
}

TEST(Libgomp, ThroughAScriptAndWithTheOldSwitch) {
  const Sandbox sandbox;
  const Result result =
      sandbox.must("hpctrace run -o trace --keep-libgomp -- $MPICH/mpiexec -n 2 sh -c '$MPICH/hybrid_gcc'");
  EXPECT_EQ(result.out, "sum 330\n");
  expect_hybrid(sandbox, "libgomp");
}

TEST(Libgomp, FromThePreloadAlone) {
  const Sandbox sandbox;
  sandbox.must("HPCTRACE_OUTPUT=trace $MPICH/mpiexec -env LD_PRELOAD $LIBRARY -n 2 $MPICH/hybrid_gcc");
  sandbox.must("hpctrace finish trace");
  expect_hybrid(sandbox, "libgomp");
}

TEST(Libgomp, InDirectModeAWorkersSlicesEndWithItsNextRegion) {
  Sandbox sandbox;
  install_into(sandbox, "prefix");
  sandbox.must("cp $PLAIN/gcc_results .");
  run_with_lttng_daemon(sandbox,
                        "lttng create -o trace; lttng enable-event -u 'hpctrace_*'; lttng start; "
                        "LD_PRELOAD=$PWD/prefix/lib/libhpctrace.so ./gcc_results doacross; lttng destroy");
  EXPECT_THAT(Events::read(sandbox, "trace").named("implicit_task_enter").numbers("depth"),
              UnorderedElementsAre(1, 1, 2, 2));
  EXPECT_THAT(sandbox.report()["open_calls"], IsEmpty());
}

TEST(Libgomp, TheExampleHasTheSameFirstCauseAsWithClang) {
  const auto first_cause = [](const std::string& program) {
    Sandbox sandbox;
    sandbox.set("OMP_NUM_THREADS", "2");
    sandbox.must(tracing(program, {.ranks = 1, .arguments = "3 8192"}));
    const json cause = sandbox.report()["causes"].at(0);
    return std::pair(cause.at("name"), fs::path(cause.at("site").get<std::string>()).filename());
  };
  EXPECT_EQ(first_cause("heat_gcc"), first_cause("heat"));
}

TEST(UseLibomp, SwapsTheRuntimeAndWarns) {
  const Job job("hybrid_gcc", {.options = "--use-libomp"});
  EXPECT_EQ(job.result().out, "sum 330\n");
  EXPECT_THAT(job.result().err, HasOnce("results can change"));
  expect_hybrid(job, "LLVM");
}

TEST(UseLibomp, IsRefusedForASymbolThatLibompLacks) {
  const Job job("needs_libgomp", {.ranks = 0, .options = "--use-libomp"});
  EXPECT_EQ(job.result().out, "1\n");
  EXPECT_THAT(job.result().err, HasSubstr("it needs acc_get_num_devices, which libomp lacks"));
  EXPECT_THAT(job.events().named("parallel_enter"), SizeIs(1));
}

void expect_unseen(const std::string& set_up, const std::string& program, const std::string& reason) {
  const Sandbox sandbox;
  const Result result =
      sandbox.must("hpctrace run -o trace -- $MPICH/mpiexec -n 2 sh -c '" + set_up + " $MPICH/" + program + "'");
  EXPECT_EQ(result.out, "sum 330\n");
  EXPECT_THAT(result.err, HasOnce(reason));
  EXPECT_THAT(Events::read(sandbox).named("unseen").texts("runtime"), ElementsAre("openmp", "openmp"));
}

TEST(UnseenOpenMp, AStaticLibgomp) { expect_unseen("", "hybrid_static", "linked statically into hybrid_static"); }
TEST(UnseenOpenMp, ToolsTurnedOff) { expect_unseen("OMP_TOOL=disabled", "hybrid", "OMP_TOOL turns tools off"); }
TEST(UnseenOpenMp, AnotherToolFirst) {
  expect_unseen("LD_PRELOAD=$PLAIN/other_ompt_tool.so:$LD_PRELOAD", "hybrid",
                "the one in other_ompt_tool.so comes first");
}

TEST(UnseenOpenMp, IsSaidWhenNothingElseIsRecorded) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("hpctrace run -- $PLAIN/constructs_static groups").err, HasOnce("linked statically"));
  EXPECT_THAT(sandbox.run("hpctrace doctor $PLAIN/constructs_static").out, HasSubstr("linked statically"));
  EXPECT_THAT(sandbox.must("OMP_TOOL=disabled hpctrace run -- $PLAIN/constructs groups").err, HasOnce("OMP_TOOL"));
}

}  // namespace
}  // namespace hpctrace::test
