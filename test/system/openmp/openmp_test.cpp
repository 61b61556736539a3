// Every value here is from the comments in the programs.
#include <set>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

Events events_of(const std::string& scenario, const std::string& environment = "") {
  const Sandbox sandbox;
  sandbox.must(environment + " " + tracing("constructs", {.ranks = 0, .arguments = scenario}));
  EXPECT_EQ(sandbox.report()["complete"], true);
  Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  return events;
}

TEST(OpenMp, DependencesAndTheirEdges) {
  const Events events = events_of("dependences");
  const auto tasks = events.named("task_create").numbers("task");
  ASSERT_THAT(tasks, SizeIs(3));
  EXPECT_THAT(events.named("task_depends").with("task", tasks[2]).texts("kind"), ElementsAre("in"));
  EXPECT_THAT(events.named("task_edge").numbers("source"), ElementsAre(tasks[0], tasks[1]));
  EXPECT_THAT(events.named("task_edge").numbers("sink"), ElementsAre(tasks[1], tasks[2]));
  EXPECT_THAT(events.named("taskwait_enter"), SizeIs(2));
}

TEST(OpenMp, TaskloopsAndTaskgroups) {
  const Events events = events_of("groups");
  EXPECT_THAT(events.named("task_exit").with("status", "complete"), SizeIs(6));
  EXPECT_THAT(events.named("work_enter").with("kind", "taskloop"), SizeIs(1));
  EXPECT_THAT(events.named("taskgroup_enter"), SizeIs(2));
  EXPECT_THAT(events.named("taskgroup_wait_enter"), SizeIs(2));
  EXPECT_THAT(events.named("task_enter").texts("name"), Each(HasSubstr("constructs.c:")));
}

TEST(OpenMp, NestedTeamsGetThreadsOfTheirOwn) {
  const Events events = events_of("nested", "OMP_PLACES=cores");
  EXPECT_THAT(events.named("parallel_enter"), SizeIs(3));
  EXPECT_THAT(events.named("implicit_task_enter").numbers("team_size"), UnorderedElementsAre(2, 2, 3, 3, 3, 3, 3, 3));
  EXPECT_THAT(events.named("implicit_task_enter").with("team_size", 3).numbers("thread"),
              UnorderedElementsAre(0, 1, 2, 3, 4, 5));
  const auto placed = events.named("thread_place").numbers("thread");
  EXPECT_THAT(std::set(placed.begin(), placed.end()), SizeIs(6));
  EXPECT_THAT(events.named("thread_place").with("thread", 5).numbers("place"), Each(testing::Ge(0)));
}

TEST(OpenMp, Teams) {
  const Events events = events_of("league", "KMP_TEAMS_THREAD_LIMIT=4");
  EXPECT_THAT(events.named("teams_enter"), SizeIs(1));
  EXPECT_THAT(events.named("team_enter").numbers("team"), UnorderedElementsAre(0, 1));
  EXPECT_THAT(events.named("parallel_enter"), SizeIs(5));
  EXPECT_THAT(events.named("implicit_task_enter"), SizeIs(10));
}

TEST(OpenMp, WorksharingReductionsAndFlush) {
  const Events events = events_of("sharing");
  EXPECT_THAT(events.named("work_enter").with("kind", "dynamic_loop"), SizeIs(6));
  EXPECT_THAT(events.named("work_enter").with("kind", "sections"), SizeIs(6));
  EXPECT_THAT(events.named("reduction_enter"), SizeIs(5));  // Six partial sums.
  EXPECT_THAT(events.named("flush"), SizeIs(6));
  EXPECT_THAT(events.named("dispatch"), IsEmpty());
}

TEST(OpenMp, DispatchOnRequest) {
  EXPECT_THAT(events_of("sharing", "HPCTRACE_OMP_DISPATCH=1")
                  .named("dispatch")
                  .with("kind", "loop_chunk")
                  .numbers("iterations"),
              AllOf(SizeIs(12), Each(2)));
}

TEST(OpenMp, Cancellation) {
  EXPECT_THAT(events_of("cancellation", "OMP_CANCELLATION=true").named("cancel").texts("site"),
              Contains(EndsWith(line_with("openmp/programs/constructs.c", "omp cancel"))));
}

TEST(OpenMp, LocksAndNestLocks) {
  const Events events = events_of("locks");
  EXPECT_THAT(events.named("lock_wait_enter"), SizeIs(3));
  EXPECT_THAT(events.named("lock_test"), SizeIs(3));
  EXPECT_THAT(events.named("lock_acquired"), SizeIs(3));
  EXPECT_THAT(events.named("lock_released"), SizeIs(3));
  EXPECT_THAT(events.named("lock_nested").numbers("deeper"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(events.named("lock_destroy"), SizeIs(2));
}

TEST(OpenMp, ControlToolPausesAndEnds) {
  EXPECT_THAT(events_of("control").named("parallel_enter").numbers("requested_threads"), ElementsAre(2, 4));
}

TEST(OpenMp, OffloadToTheHostDevice) {
  const Sandbox sandbox;
  sandbox.must("OMP_TARGET_OFFLOAD=mandatory " + tracing("offload", {.ranks = 0}));
  const Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  EXPECT_THAT(events.named("target_enter").texts("site"), ElementsAre(HasSubstr("offload.c:")));
  EXPECT_THAT(events.named("kernel_enter"), SizeIs(1));
  EXPECT_THAT(events.named("target_data_enter").with("bytes", 400).texts("kind"),
              ElementsAre("allocate", "to_device", "from_device"));
}

TEST(Libgomp, GccCodeRunsOnLibomp) {
  const Job job("hybrid_gcc");
  EXPECT_EQ(job.result().out, "sum 330\n");
  EXPECT_THAT(job.result().err, AllOf(HasOnce("runs on LLVM's libomp"), HasSubstr("static loops")));
  job.events().expect_proper_nesting();
  EXPECT_THAT(rows(job.report()["openmp"], {{"parallel_regions", 5}, {"implicit_tasks", 15}, {"explicit_tasks", 20}}),
              SizeIs(2));
}

TEST(Libgomp, TheSwapCanBeTurnedOff) {
  const Job job("hybrid_gcc", {.options = "--keep-libgomp"});
  EXPECT_THAT(job.result().err, Not(HasSubstr("libomp")));
  EXPECT_THAT(rows(job.report()["openmp"], {{"parallel_regions", 0}}), SizeIs(2));
}

TEST(Libgomp, TheSwapIsRefusedForASymbolThatLibompLacks) {
  const Job job("needs_libgomp", {.ranks = 0});
  EXPECT_EQ(job.result().out, "1\n");
  EXPECT_THAT(job.result().err, HasSubstr("it needs acc_get_num_devices, which libomp lacks"));
}

TEST(Libgomp, ThePreloadAloneSaysWhatIsMissing) {
  EXPECT_THAT(Sandbox().must("$MPICH/mpiexec -env LD_PRELOAD $LIBRARY -n 2 $MPICH/hybrid_gcc").err,
              HasOnce("Add libomp.so.5 to LD_PRELOAD"));
}

}  // namespace
}  // namespace hpctrace::test
