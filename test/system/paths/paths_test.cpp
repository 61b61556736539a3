// The call paths of calls, regions, tasks and samples, against the text of the programs.
#include <fmt/ranges.h>

#include "test/support/job.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::test {
namespace {

using namespace testing;

// A trace's paths, each as "main > solve > exchange", by the name of the event.
class RecordedPaths : trace::EventSink {
 public:
  explicit RecordedPaths(const Sandbox& sandbox) : trace_(open_trace(sandbox.path() / "trace")) { trace_->read(*this); }

  // With how often each came.
  [[nodiscard]] Counts of(const std::string& event) const {
    Counts counts;
    for (const auto& [key, count] : paths_) {
      if (key.first == event) counts[text_of(key.second)] += count;
    }
    return counts;
  }
  [[nodiscard]] std::vector<std::string> samples_in(const std::string& function) const {
    std::vector<std::string> found;
    for (const auto& [path, count] : of("sample")) {
      if (path.ends_with(function)) found.push_back(path);
    }
    return found;
  }
  [[nodiscard]] std::size_t frames() const { return trace_->catalog().paths().size(); }

 private:
  void add(const trace::Event& event) override { ++paths_[{event.type->name, event.path}]; }

  // Without libc, and with a region's or task's body as part of the function that it is written in.
  [[nodiscard]] std::string text_of(trace::PathId path) const {
    const trace::Catalog& catalog = trace_->catalog();
    std::vector<std::string> names;
    for (const trace::SiteId id : catalog.paths().sites(path)) {
      const SourceLine& site = catalog.site(id);
      const bool is_start = site.function == "_start" || site.file.ends_with("threading.py");
      if ((site.owner == Owner::system && !site.function.starts_with('[')) || is_start) continue;
      if (names.empty() || names.back() != site.function || site.function == "descend") names.push_back(site.function);
    }
    return fmt::format("{}", fmt::join(names, " > "));
  }

  std::unique_ptr<trace::Trace> trace_;
  std::map<std::pair<std::string, trace::PathId>, int> paths_;
};

std::string repeated(const std::string& text, int count) {
  return fmt::format("{}", fmt::join(std::vector(count, text), ""));
}

SUITE_ON_EACH_MPI(CallPaths, "callers");

TEST_P(CallPaths, EachCallHasItsOwnCallers) {
  const Job job("callers", {.ranks = 1, .mpi = GetParam(), .arguments = programs_folder() / GetParam()});
  const RecordedPaths paths(job);
  EXPECT_EQ(paths.of("MPI_Barrier_enter"), (Counts{{"main > left > shared", 6}, {"main > right > shared", 3}}));
  EXPECT_EQ(paths.of("MPI_Comm_size_enter"), (Counts{{"main > small > ask_size", 6}, {"main > large > ask_size", 6}}));
  EXPECT_EQ(paths.of("failed_polls"), (Counts{{"main > poll_in_vain", 6}}));
  EXPECT_EQ(paths.of("MPI_Initialized_enter"), (Counts{{"main > raiser > handler", 6}}));
  EXPECT_THAT(paths.of("MPI_Query_thread_enter"), ElementsAre(Pair(MatchesRegex("(\\[.*\\] > )?coroutine"), 6)));
  EXPECT_EQ(paths.of("MPI_Finalized_enter"),
            (Counts{{"main > run_plugin > first_step", 3}, {"main > run_plugin > other_step", 3}}));
  EXPECT_THAT(paths.of("MPI_Comm_rank_enter"), UnorderedElementsAre(Pair("main" + repeated(" > descend", 20), 6),
                                                                    Pair(StartsWith("[stack too deep] > descend"), 1)));
}

SUITE_ON_EACH_MPI(FortranCallPaths, "callers_fortran");

TEST_P(FortranCallPaths, TheBindingsDoNotShow) {
  const Job job("callers_fortran", {.ranks = 1, .mpi = GetParam()});
  const RecordedPaths paths(job);
  EXPECT_THAT(paths.of("MPI_Barrier_enter"),
              ElementsAre(Pair(MatchesRegex("(main > )?callers > [a-z:]*left > [a-z:]*synchronise"), 3),
                          Pair(MatchesRegex("(main > )?callers > [a-z:]*right > [a-z:]*synchronise"), 3)));
  EXPECT_THAT(paths.of("MPI_Comm_size_enter"), ElementsAre(Pair(MatchesRegex("(main > )?callers > [a-z:]*right"), 3)));
}

TEST(CallPath, AWrappedCallHasOne) {
  const Sandbox sandbox;
  sandbox.must("hpctrace wrap unistd.h --name parent -o parent.so --match getppid && " +
               tracing("callers", {.ranks = 1, .options = "--plugin parent.so", .arguments = "$MPICH"}));
  EXPECT_THAT(RecordedPaths(sandbox).of("getppid_enter"), Contains(Pair("main > ask_parent", 6)));
}

TEST(CallPath, ItSurvivesAKillAndTheFlightRecorder) {
  const Sandbox sandbox;
  EXPECT_NE(sandbox.run(tracing("callers", {.ranks = 1, .options = "--flight-recorder 128K"})).status, 0);
  EXPECT_THAT(RecordedPaths(sandbox).of("MPI_Barrier_enter"),
              ElementsAre(Pair("main > left > shared", Lt(50'000)), Pair("main > right > shared", 1)));
}

TEST(CallPath, TheSettingLeavesTheSites) {
  const Job job("callers", {.ranks = 1, .options = "--call-paths off", .arguments = "$MPICH"});
  EXPECT_THAT(RecordedPaths(job).of("MPI_Barrier_enter"), ElementsAre(Pair(Not(HasSubstr("main")), 9)));
  EXPECT_THAT(job.events().named("MPI_Barrier_enter").texts("site"),
              Each(EndsWith(line_with("paths/programs/callers.c", "MPI_Barrier"))));
}

class OpenMpPaths : public TestWithParam<std::pair<const char*, const char*>> {};
INSTANTIATE_TEST_SUITE_P(, OpenMpPaths,
                         testing::Values(std::pair{"libomp", "$MPICH/makers"},
                                         std::pair{"libgomp", "$MPICH/makers_gcc"}),
                         [](const auto& instance) { return instance.param.first; });

TEST_P(OpenMpPaths, ABodyGoesOnFromWhereItWasMade) {
  const Sandbox sandbox;
  sandbox.must(
      fmt::format("OMP_WAIT_POLICY=passive hpctrace run -o trace -- $MPICH/mpiexec -n 1 {}", GetParam().second));
  const RecordedPaths paths(sandbox);
  EXPECT_EQ(paths.of("MPI_Comm_rank_enter"),
            (Counts{{"main > first_user > region > in_region", 3}, {"main > second_user > region > in_region", 3}}));
  EXPECT_EQ(paths.of("MPI_Comm_size_enter"), (Counts{{"main > outer_team > inner_team > in_inner_team", 4}}));
  EXPECT_EQ(paths.of("MPI_Initialized_enter"), (Counts{{"main > tasks > make_task > in_task", 1}}));
  EXPECT_EQ(paths.of("MPI_Finalized_enter"), (Counts{{"main > tasks > make_undeferred_task > in_undeferred_task", 1}}));
  EXPECT_EQ(paths.of("MPI_Query_thread_enter"), (Counts{{"main > tasks > after_tasks", 2}}));
  EXPECT_THAT(paths.of("parallel_enter"),
              IsSupersetOf({Pair("main > first_user > region", 1), Pair("main > outer_team > inner_team", 2)}));
  EXPECT_EQ(paths.of("task_create"), (Counts{{"main > tasks > make_task", 1},
                                             {"main > tasks > make_undeferred_task", 1},
                                             {"main > tree > branch", 16'382}}));
  EXPECT_LT(paths.frames(), 8'000) << "Recursion is folded.";
  EXPECT_THAT(paths.samples_in("burn"), ElementsAre("main > outer_team > inner_team > in_inner_team > burn",
                                                    "main > tasks > make_task > in_task > burn"));
  EXPECT_THAT(paths.of("blocked"), Contains(Key("main > tasks > make_task > in_task")));
}

TEST(CallPath, PythonsFunctionsStandForTheInterpreter) {
  const Sandbox sandbox;
  sandbox.must(
      "hpctrace run -o trace -- $OPENMPI/mpiexec -n 1 /usr/bin/python3 $SOURCE/test/system/paths/programs/script.py");
  const RecordedPaths paths(sandbox);
  EXPECT_EQ(paths.of("MPI_Barrier_enter"),
            (Counts{{"<module> > synchronise", 3},
                    {"<module> > Solver.step > Solver.step.<locals>.<lambda> > synchronise", 1},
                    {"synchronise", 1}}));
  EXPECT_EQ(paths.of("MPI_Init_thread_enter"), (Counts{{"<module>", 1}}));
  EXPECT_THAT(paths.samples_in("größe"), ElementsAre("<module> > Solver.step > größe"));
  EXPECT_THAT(Events::read(sandbox).named("MPI_Barrier_enter").texts("site"),
              Each(EndsWith(line_with("paths/programs/script.py", "# the barrier"))));
}

}  // namespace
}  // namespace hpctrace::test
