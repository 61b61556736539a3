// Which threads count and for how long, and what follows from a gap. Times are milliseconds.
#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

using testing::Optional;

Rows lifetimes_of(const Diagnosis& found) {
  Rows rows;
  for (const auto& [life, parts] : found.threads)
    rows.push_back(
        fmt::format("{}.{}: {:g}-{:g}", life.thread.rank, life.thread.thread, in_ms(life.begin), in_ms(life.end)));
  return rows;
}

TEST(Helpers, ListenerIsLeftOut) {
  SyntheticTrace trace(2, 100);
  for (const int rank : {0, 1}) {
    trace.on(rank, 1).start(1, 0, 1).receive(1, 96 - 5 * rank, 1 - rank, 1).note(96 - 5 * rank, "core:thread_stop");
    trace.on(rank).send(90 + 5 * rank, 91 + 5 * rank, 1 - rank, 2);
  }
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(found.waits, IsEmpty());
  EXPECT_THAT(found.causes, IsEmpty());
  EXPECT_THAT(found.helpers, SizeIs(2));
  EXPECT_DOUBLE_EQ(found.efficiency.value.value(), 0.99);
}

TEST(Helpers, ThreadThatTheFirstMayHaveJoinedIsNoListener) {
  SyntheticTrace trace(2, 100);
  trace.on(0, 1).start(1, 0, 1).receive(1, 99, 1, 1).note(99, "core:thread_stop");
  trace.on(1).send(98, 99, 0, 2);
  EXPECT_THAT(text_of(diagnose(trace).waits), ElementsAre("late_sender 0.1 line 1: 97"));
}

TEST(Helpers, WhatMpiStartsAndCallsIsMpis) {
  SyntheticTrace trace(1, 100);
  trace.on(0)
      .enter(0, "posix:read")
      .leave(0)
      .enter(1, "mpi:MPI_Init", {}, 1)
      .enter(2, "posix:read")
      .leave(3)
      .leave(20)
      .call(90, 100, "Finalize", {}, 2);
  trace.on(0, 1).start(30, 0, 10).enter(30, "posix:read").leave(95);
  trace.on(0, 2).start(50, 0, 40).enter(50, "posix:read").leave(60).note(60, "core:thread_stop");
  EXPECT_THAT(lifetimes_of(diagnose(trace)), ElementsAre("0.0: 20-90", "0.2: 40-60"));
}

TEST(Lifetimes, HoldTheProgramsOwnWrappedCallsBeforeMpi) {
  SyntheticTrace trace(1, 100);
  trace.on(0).enter(5, "posix:read").leave(15).call(15, 20, "Init", {}, 1).call(90, 100, "Finalize", {}, 2);
  EXPECT_THAT(lifetimes_of(diagnose(trace)), ElementsAre("0.0: 5-90"));
}

TEST(Helpers, ToolThatRanEarlierIsLeftOut) {
  SyntheticTrace trace(1, 100);
  trace.on(0, 1).join_team(1, 1, 1, 2, 1).end_team(9, 9, 1);
  trace.on(0).fork(0, 1, 2, 1).end_team(9, 9, 1).note(10, "core:process_end");
  trace.on(0, 2).note(11, "core:process_start").call(12, 20, "Init", {}, 2).call(90, 100, "Finalize", {}, 3);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(lifetimes_of(found), ElementsAre("0.2: 20-90"));
  EXPECT_THAT(found.efficiency.value, Optional(1.0));
  EXPECT_EQ(found.critical_path.length, 70ms);
}

TEST(Lifetimes, WorkerEndsWhenItStopsAndItsSuccessorBeginsWhenItIsMade) {
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(10, 1, 2, 1).end_team(20, 20, 1).fork(60, 2, 2, 2).end_team(70, 70, 2);
  trace.on(0, 1).join_team(10, 1, 1, 2, 1).end_team(20, 20, 1).note(30, "core:thread_stop");
  trace.on(0, 2).join_team(60, 2, 1, 2, 2).end_team(70, 70, 2);
  EXPECT_THAT(lifetimes_of(diagnose(trace)), ElementsAre("0.0: 0-100", "0.1: 0-30", "0.2: 60-100"));
}

TEST(Origins, CauseGoesOnToTheThreadThatStartedTheLateOne) {
  SyntheticTrace trace(2, 100);
  trace.on(0).call(5, 11, "Barrier", {}, 1).receive(11, 100, 1, 2);
  trace.on(1).call(10, 11, "Barrier", {}, 1).call(95, 96, "Test", {}, 3).note(96, "core:process_end");
  trace.on(1, 1).start(81, 0, 71).send(81, 82, 0, 4).note(82, "core:thread_stop");
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.causes), ElementsAre("1.0 line 3: 60", "1.1 line 4: 10", "1.0 line 1: 5"));
  EXPECT_EQ(text_of(found.critical_path.lines).at(0), "1.0 line 3: 60");
}

TEST(Origins, CauseGoesOnThroughThatThreadsOwnWait) {
  SyntheticTrace trace(3, 100);
  trace.on(0).receive(0, 100, 1, 1);
  trace.on(2).send(60, 61, 1, 2);
  trace.on(1).receive(0, 60, 2, 3);
  trace.on(1, 1).start(60, 0, 60).note(60, "omp:thread_begin", {{"kind", 1}});
  trace.on(1, 2).start(70, 1, 60).send(70, 71, 0, 4);
  EXPECT_THAT(text_of(diagnose(trace).causes), ElementsAre("2.0 line 2: 120", "1.2 line 4: 10"));
}

TEST(Gaps, UnseenRuntimeLeavesItsEfficienciesUnknown) {
  const auto efficiency_without = [](Runtime runtime) {
    SyntheticTrace trace(2, 100);
    trace.on(1).note(0, "core:unseen", {{"runtime", static_cast<int>(runtime)}});
    return diagnose(trace).efficiency;
  };
  for (const Runtime runtime : {Runtime::mpi, Runtime::openmp}) {
    const analysis::Efficiency found = efficiency_without(runtime);
    EXPECT_EQ(found.value, std::nullopt);
    EXPECT_EQ(found.factors.at(0).value, runtime == Runtime::mpi ? std::nullopt : std::optional(1.0));
    EXPECT_EQ(found.factors.at(1).value, std::nullopt);
  }
}

TEST(Gaps, LongGapOnOneRankIsNoImbalance) {
  SyntheticTrace trace(2, 100);
  trace.on(1).lose(10).call(60, 61, "Test", {}, 1);
  EXPECT_EQ(diagnose(trace).load_balance, std::nullopt);
}

TEST(Gaps, PauseEndsAtItsResumeOnEveryThread) {
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(0, 1, 2, 1).end_team(10, 10, 1).note(20, "core:recording_paused").note(60, "core:recording_resumed");
  trace.on(0, 1).join_team(0, 1, 1, 2, 1).end_team(10, 10, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_EQ(found.parts.unrecorded, 2 * 40ms);
  EXPECT_EQ(found.parts.idle, 10ms + 40ms);
  EXPECT_DOUBLE_EQ(found.efficiency.value.value(), 70.0 / 120);
}

TEST(Gaps, FlightRecorderIsJudgedWhereEveryThreadIsKept) {
  SyntheticTrace trace(2, 100);
  trace.on(1).note(0, "core:overwritten").call(80, 85, "Test", {}, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(lifetimes_of(found), ElementsAre("0.0: 80-100", "1.0: 80-100"));
  EXPECT_DOUBLE_EQ(found.efficiency.value.value(), 35.0 / 40);
}

}  // namespace
}  // namespace hpctrace::test
