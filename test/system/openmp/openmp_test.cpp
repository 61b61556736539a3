// Every value here is from the comments in the programs.
#include <set>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

const std::string constructs = "openmp/programs/constructs.c";

Events events_in(const std::string& program, const std::string& scenario, const std::string& environment = "") {
  const Sandbox sandbox;
  sandbox.must(environment + " " + tracing(program, {.ranks = 0, .arguments = scenario}));
  EXPECT_EQ(sandbox.report()["complete"], true);
  Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  return events;
}

// The same program, built by Clang for libomp and by GCC for libgomp.
class OpenMp : public testing::TestWithParam<std::string> {
 protected:
  static bool is_gcc() { return GetParam() == "gcc"; }
  static Events events_of(const std::string& scenario, const std::string& environment = "") {
    return events_in(is_gcc() ? "constructs_gcc" : "constructs", scenario, environment);
  }
};
INSTANTIATE_TEST_SUITE_P(, OpenMp, testing::Values("clang", "gcc"),
                         [](const auto& instance) { return instance.param; });

TEST_P(OpenMp, DependencesAndTheirEdges) {
  const Events events = events_of("dependences");
  const auto tasks = events.named("task_create").numbers("task");
  ASSERT_THAT(tasks, SizeIs(3));
  EXPECT_THAT(events.named("task_depends").with("task", tasks[2]).texts("kind"), ElementsAre("in"));
  EXPECT_THAT(events.named("task_edge").numbers("source"), ElementsAre(tasks[0], tasks[1]));
  EXPECT_THAT(events.named("task_edge").numbers("sink"), ElementsAre(tasks[1], tasks[2]));
  EXPECT_THAT(events.named("taskwait_enter"), SizeIs(2));
  EXPECT_THAT(events.named("task_enter").texts("name"),
              ElementsAre(EndsWith(line_with(constructs, "task depend(out")),
                          EndsWith(line_with(constructs, "task depend(inout")),
                          EndsWith(line_with(constructs, "task depend(in :"))));
}

TEST_P(OpenMp, TaskloopsAndTaskgroups) {
  const Events events = events_of("groups");
  EXPECT_THAT(events.named("task_exit").with("status", "complete"), SizeIs(6));
  EXPECT_THAT(events.named("work_enter").with("kind", "taskloop"), SizeIs(1));
  EXPECT_THAT(events.named("taskgroup_enter"), SizeIs(2));
  EXPECT_THAT(events.named("taskgroup_wait_enter"), SizeIs(2));
  EXPECT_THAT(events.named("task_enter").texts("name"), Each(HasSubstr("constructs.c:")));
}

TEST_P(OpenMp, NestedTeamsGetThreadsOfTheirOwn) {
  const Events events = events_of("nested", "OMP_PLACES=cores");
  EXPECT_THAT(events.named("parallel_enter"), SizeIs(3));
  EXPECT_THAT(events.named("implicit_task_enter").numbers("team_size"), UnorderedElementsAre(2, 2, 3, 3, 3, 3, 3, 3));
  EXPECT_THAT(events.named("implicit_task_enter").with("team_size", 3).numbers("thread"),
              UnorderedElementsAre(0, 1, 2, 3, 4, 5));
  const auto placed = events.named("thread_place").numbers("thread");
  EXPECT_THAT(std::set(placed.begin(), placed.end()), SizeIs(6));
  EXPECT_THAT(events.named("thread_place").with("thread", 5).numbers("place"), Each(testing::Ge(0)));
}

TEST_P(OpenMp, Teams) {
  const Events events = events_of("league", "KMP_TEAMS_THREAD_LIMIT=4");
  EXPECT_THAT(events.named("teams_enter"), SizeIs(1));
  EXPECT_THAT(events.named("team_enter").numbers("team"), UnorderedElementsAre(0, 1));
  EXPECT_THAT(events.named("parallel_enter"), SizeIs(5));
  EXPECT_THAT(events.named("implicit_task_enter"), SizeIs(10));
}

TEST_P(OpenMp, ARegionWithTeamsInsideEndsWhenItEnds) {
  const Events events = events_of("league_in_region");
  EXPECT_THAT(events.named("parallel_enter"), SizeIs(1));
  EXPECT_THAT(events.named("parallel_exit"), SizeIs(1));
  EXPECT_THAT(events.named(is_gcc() ? "target_enter" : "team_enter"), SizeIs(2));
}

TEST_P(OpenMp, EachTaskOfATaskloopRunsOnceUnderItsId) {
  const Events events = events_of("taskloops");
  const auto created = events.named("task_create").numbers("task");
  // Its last loop leaves the number to the runtime, and libomp makes a task for each iteration.
  EXPECT_THAT(created, SizeIs(is_gcc() ? 22 : 30));
  EXPECT_THAT(events.named("task_enter").numbers("task"), testing::UnorderedElementsAreArray(created));
  EXPECT_THAT(events.named("work_enter").with("kind", "taskloop").numbers("count"), AllOf(SizeIs(5), Each(10)));
}

TEST_P(OpenMp, DetachedTasks) {
  const Events events = events_of("detached");
  const auto tasks = events.named("task_create").numbers("task");
  ASSERT_THAT(tasks, SizeIs(3));
  EXPECT_THAT(events.named("task_fulfill").numbers("task"), UnorderedElementsAre(tasks[0], tasks[1]));
  EXPECT_THAT(events.named("task_exit").with("status", "detached").numbers("task"), ElementsAre(tasks[1]));
}

TEST_P(OpenMp, CopyprivateIsABarrierAndOrderedALock) {
  const Events events = events_of("broadcast");
  const Events executor = events.named("work_enter").with("kind", "single");
  ASSERT_THAT(executor, SizeIs(1));
  for (const int thread : {0, 1, 2}) {
    const Events left = events.named("barrier_exit").with("thread", thread);
    ASSERT_THAT(left, SizeIs(events.named("barrier_exit").with("thread", 0).size()));
    EXPECT_GE(left.at(0).time - executor[0].time, 0.199);
  }
  EXPECT_THAT(events.named("lock_acquired").with("kind", "ordered"), SizeIs(6));
}

TEST_P(OpenMp, TheTraceNamesTheRuntime) {
  EXPECT_THAT(events_of("groups").named("property").with("key", "openmp_runtime").texts("value"),
              ElementsAre(HasSubstr(is_gcc() ? "libgomp" : "LLVM")));
}

TEST_P(OpenMp, WorksharingReductionsAndFlush) {
  const Events events = events_of("sharing");
  EXPECT_THAT(events.named("work_enter").with("kind", "dynamic_loop"), SizeIs(6));
  EXPECT_THAT(events.named("work_enter").with("kind", "sections"), SizeIs(6));
  // GCC compiles these two inline.
  EXPECT_THAT(events.named("reduction_enter"), SizeIs(is_gcc() ? 0 : 5));  // Six partial sums.
  EXPECT_THAT(events.named("flush"), SizeIs(is_gcc() ? 0 : 6));
  EXPECT_THAT(events.named("work_enter").with("kind", "dynamic_loop").numbers("count"), Each(24));
  EXPECT_THAT(events.named("parallel_enter").texts("site"),
              ElementsAre(EndsWith(line_with(constructs, "num_threads(6)"))));
  EXPECT_THAT(events.named("dispatch"), IsEmpty());
}

TEST_P(OpenMp, DispatchOnRequest) {
  EXPECT_THAT(events_of("sharing", "HPCTRACE_OMP_DISPATCH=1")
                  .named("dispatch")
                  .with("kind", "loop_chunk")
                  .numbers("iterations"),
              AllOf(SizeIs(12), Each(2)));
}

TEST_P(OpenMp, Cancellation) {
  EXPECT_THAT(events_of("cancellation", "OMP_CANCELLATION=true").named("cancel").texts("site"),
              Contains(EndsWith(line_with(constructs, "omp cancel"))));
}

TEST_P(OpenMp, LocksAndNestLocks) {
  const Events events = events_of("locks");
  EXPECT_THAT(events.named("lock_wait_enter"), SizeIs(3));
  EXPECT_THAT(events.named("lock_test"), SizeIs(3));
  EXPECT_THAT(events.named("lock_acquired"), SizeIs(3));
  EXPECT_THAT(events.named("lock_released"), SizeIs(3));
  EXPECT_THAT(events.named("lock_nested").numbers("deeper"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(events.named("lock_destroy"), SizeIs(2));
}

TEST(Libomp, ControlToolPausesAndEnds) {
  EXPECT_THAT(events_in("constructs", "control").named("parallel_enter").numbers("requested_threads"),
              ElementsAre(2, 4));
}

TEST(Libomp, OffloadToTheHostDevice) {
  const Sandbox sandbox;
  sandbox.must("OMP_TARGET_OFFLOAD=mandatory " + tracing("offload", {.ranks = 0}));
  const Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  EXPECT_THAT(events.named("target_enter").texts("site"), ElementsAre(HasSubstr("offload.c:")));
  EXPECT_THAT(events.named("kernel_enter"), SizeIs(1));
  EXPECT_THAT(events.named("target_data_enter").with("bytes", 400).texts("kind"),
              ElementsAre("allocate", "to_device", "from_device"));
}

}  // namespace
}  // namespace hpctrace::test
