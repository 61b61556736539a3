// What samples add to a report. Each sample here stands for a millisecond, so the figures are exact.
#include <random>

#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

using analysis::Breakdown;
using analysis::Finding;
using analysis::Report;
using testing::Ge;
using testing::Le;

Report sampled_report(SyntheticTrace& trace, const Selection& selection = {}) {
  diagnose(trace, selection);
  return report_of(trace, selection, {.threads = 1});
}

// Rows read "NAME TIME".
Rows names_in(const Report& report, const Breakdown& breakdown) {
  Rows rows;
  for (const analysis::FunctionTime& one : breakdown.functions)
    rows.push_back(fmt::format("{} {:.0f}", report.site(one.site).function, in_ms(one.time)));
  return rows;
}

Rows first_cause(SyntheticTrace& trace) {
  const Report report = sampled_report(trace);
  return names_in(report, report.diagnosis.causes.at(0).breakdown);
}

Rows kinds_in(const Report& report) {
  Rows rows;
  for (const Finding& finding : report.findings) rows.emplace_back(name_of(finding.kind));
  return rows;
}

TEST(Excess, IsNotTheHottestFunction) {
  SyntheticTrace trace(2, 261);
  trace.on(0).run(0, 200, "main hot").call(200, 261, "Barrier", {}, 1);
  trace.on(1).run(0, 200, "main hot").run(200, 260, "main planted libc:exp").call(260, 261, "Barrier", {}, 1);
  const Report report = sampled_report(trace);
  EXPECT_THAT(names_in(report, report.diagnosis.causes.at(0).breakdown), ElementsAre("planted 60"));
  EXPECT_THAT(names_in(report, report.diagnosis.critical_path.lines.at(0).breakdown),
              ElementsAre("hot 200", "planted 60"));
  EXPECT_THAT(kinds_in(report), ElementsAre("imbalance", "hot_function"));
  EXPECT_THAT(report.findings[0].text, StartsWith("planted at b.c:1 (in exp) takes longer on rank 1"));
  EXPECT_THAT(names_in(report, report.findings[0].breakdown), ElementsAre("planted 60"));
}

TEST(Excess, CancelsOnTheWayToDifferentCalls) {
  SyntheticTrace trace(2, 131);
  trace.on(0).run(0, 100, "main hot").receive(100, 131, 1, 1);
  trace.on(1).run(0, 100, "main hot").run(100, 130, "main planted").send(130, 131, 0, 2);
  EXPECT_THAT(first_cause(trace), ElementsAre("planted 30"));
}

TEST(Excess, ShowsWhereRanksAreLateInTurn) {
  SyntheticTrace trace(2, 0);
  for (int step = 0, time = 0; step < 10; ++step, time += 16) {
    trace.on(step % 2).run(time, time + 10, "main hot").call(time + 10, time + 16, "Barrier", {}, 1);
    trace.on(1 - step % 2).run(time, time + 10, "main hot").run(time + 10, time + 15, "main planted");
    trace.on(1 - step % 2).call(time + 15, time + 16, "Barrier", {}, 1);
  }
  EXPECT_THAT(first_cause(trace), ElementsAre("planted 25"));
}

TEST(Excess, HasTheCostOfAllWhoWait) {
  SyntheticTrace trace(3, 62);
  trace.on(0).receive(0, 62, 1, 1);
  trace.on(1).receive(0, 60, 2, 2).send(60, 61, 0, 3);
  trace.on(2).run(0, 40, "main more").run(40, 60, "main less").send(60, 61, 1, 4);
  EXPECT_THAT(first_cause(trace), ElementsAre("more 80", "less 40"));
}

TEST(Excess, GoesToTheCallerOfASharedHelper) {
  SyntheticTrace trace(2, 131);
  trace.on(0).run(0, 100, "main hot spin now").call(100, 131, "Barrier", {}, 1);
  trace.on(1).run(0, 100, "main hot spin now").run(100, 130, "main planted spin now").call(130, 131, "Barrier", {}, 1);
  EXPECT_THAT(first_cause(trace), ElementsAre("planted 30"));
}

TEST(Excess, StaysWithAFunctionThatEachRankReachesItsOwnWay) {
  SyntheticTrace trace(2, 151);
  trace.on(0).run(0, 100, "main even solve").call(100, 151, "Barrier", {}, 1);
  trace.on(1).run(0, 150, "main odd solve").call(150, 151, "Barrier", {}, 1);
  EXPECT_THAT(first_cause(trace), ElementsAre("solve 50"));
}

TEST(Excess, TooFewSamplesNameNothing) {
  SyntheticTrace trace(2, 201);
  trace.on(0).run(0, 1, "main hot").call(100, 201, "Barrier", {}, 1);
  trace.on(1).run(0, 2, "main hot").call(200, 201, "Barrier", {}, 1);
  const Report report = sampled_report(trace);
  EXPECT_THAT(report.diagnosis.causes.at(0).breakdown.functions, IsEmpty());
  EXPECT_THAT(report.findings.at(0).text, HasSubstr("too few samples"));
}

TEST(Excess, SerialCodeIsNamedForIdleWorkers) {
  SyntheticTrace trace(1, 111);
  trace.on(0).run(0, 100, "main setup").fork(100, 1, 2, 5).run(100, 110, "main kernel").end_team(110, 111, 1);
  trace.on(0, 1).join_team(100, 1, 1, 2, 5).run(100, 110, "main kernel").end_team(110, 111, 1);
  const Report report = sampled_report(trace);
  EXPECT_THAT(names_in(report, report.diagnosis.idle_causes.at(0).breakdown), ElementsAre("setup 100"));
}

// Steps far shorter than the time between samples, which fall where they may.
TEST(Excess, EmergesFromSparseSamples) {
  std::mt19937 random(1);
  SyntheticTrace trace(2, 0);
  for (int time = 0; time < 14 * 300; time += 14) {
    for (int rank = 0; rank < 2; ++rank) {
      const int length = rank == 1 ? 13 : 10;
      for (int tick = 1; tick <= length; ++tick) {
        if (random() % 20 == 0)
          trace.on(rank)
              .note(time + tick, "sampling:sample", {{"cpu_time", 20'000'000}})
              .from(tick > 10 ? "planted" : "hot");
      }
      trace.on(rank).call(time + length, time + 14, "Barrier", {}, 1);
    }
  }
  const Report report = sampled_report(trace);
  const analysis::FunctionTime first = report.diagnosis.causes.at(0).breakdown.functions.at(0);
  EXPECT_EQ(report.site(first.site).function, "planted");
  EXPECT_NEAR(in_ms(first.time), 900, 300);
}

TEST(Functions, HaveOwnAndTotalTimeOutsideMpi) {
  SyntheticTrace trace(1, 100);
  trace.on(0)
      .run(0, 10, "libc:start main")
      .run(10, 40, "libc:start main solve solve")
      .block(40, 60, "main rest libc:nanosleep");
  trace.on(0).enter(60, "mpi:MPI_Barrier").run(60, 100, "main mpi:poll").leave(100);
  trace.on(0, 1).run(0, 50, "libc:start mpi:progress libc:poll");
  const Report report = sampled_report(trace);
  Rows rows;
  for (const analysis::FunctionRow& row : report.functions)
    rows.push_back(fmt::format("{} {:g} {:g}", report.site(row.site).function, in_ms(row.time), in_ms(row.total)));
  EXPECT_THAT(rows, ElementsAre("solve 30 30", "rest 20 20", "main 10 60"));
  rows.clear();
  for (const analysis::StackNode& node : report.stacks)
    rows.push_back(fmt::format("{}:{} {:g}", node.parent, report.site(node.site).function, in_ms(node.total)));
  EXPECT_THAT(rows, ElementsAre("0: 60", "0:main 60", "1:solve 30", "2:solve 30", "1:rest 20"));
  EXPECT_THAT(report.diagnosis.threads, SizeIs(1));
  EXPECT_THAT(report.thread_use, SizeIs(2));
  EXPECT_EQ(sampled_report(trace, {.from = 30ms, .to = 55ms, .ranks = {}}).functions.at(0).time, 15ms);
}

TEST(Functions, ASleepCountsForItsPartOfAWindow) {
  SyntheticTrace trace(2, 201);
  trace.on(0).run(0, 20, "main solve").block(20, 200, "main rest libc:nanosleep").call(200, 201, "Barrier", {}, 1);
  trace.on(1).run(0, 20, "main solve").call(20, 201, "Barrier", {}, 1);
  const auto on_path = [&](Time from, Time to) {
    const Report report = sampled_report(trace, {.from = from, .to = to, .ranks = {}});
    return names_in(report, report.diagnosis.critical_path.breakdown);
  };
  EXPECT_THAT(on_path(0ms, 150ms), ElementsAre("rest 130", "solve 20"));
  EXPECT_THAT(on_path(50ms, 150ms), ElementsAre("rest 100"));
  EXPECT_THAT(on_path(0ms, 20ms), ElementsAre("solve 20"));
}

TEST(Functions, OfPhases) {
  SyntheticTrace trace(1, 50);
  trace.on(0).region(0, "a").run(0, 30, "main one").leave(30).region(30, "b").run(30, 50, "main two").leave(50);
  const Report report = sampled_report(trace);
  EXPECT_THAT(names_in(report, report.diagnosis.phases.at(0).breakdown), ElementsAre("one 30"));
  EXPECT_THAT(names_in(report, report.diagnosis.phases.at(1).breakdown), ElementsAre("two 20"));
}

TEST(CallPaths, KeepCallersApart) {
  SyntheticTrace trace(1, 10);
  for (const int time : {0, 2}) trace.on(0).enter(time, "mpi:MPI_Barrier").from("main a sync").leave(time + 1);
  trace.on(0).enter(4, "mpi:MPI_Barrier").from("main b sync").leave(9);
  const Report report = sampled_report(trace);
  Rows rows;
  for (const auto& row : report.call_paths)
    rows.push_back(
        fmt::format("{} {} {:g}", report.site(report.frames(row.path).at(1)).function, row.count, in_ms(row.time)));
  EXPECT_THAT(rows, ElementsAre("b 1 5", "a 2 2"));
}

TEST(SampledFindings, BalancedRunIsToldWhereItsTimeGoes) {
  SyntheticTrace trace(2, 101);
  for (int rank = 0; rank < 2; ++rank)
    trace.on(rank).run(0, 70, "main forces").run(70, 100, "main lists").call(100, 101, "Barrier", {}, 1);
  const Report report = sampled_report(trace);
  ASSERT_THAT(kinds_in(report), ElementsAre("hot_function", "balanced"));
  EXPECT_THAT(report.findings[0].text,
              AllOf(HasSubstr("forces at b.c:1: 140.0 ms, or 70%"), HasSubstr("lists with 30%")));
}

TEST(SampledFindings, ThreadsOnOneCoreAreNotBalanced) {
  for (const bool is_shared : {true, false}) {
    SyntheticTrace trace(1, 201);
    trace.on(0).bind("0").fork(0, 1, 2, 5).run(0, 200, "main kernel", 1).end_team(200, 201, 1);
    trace.on(0, 1)
        .bind(is_shared ? "0" : "1")
        .join_team(0, 1, 1, 2, 5)
        .run(0, 200, "main kernel", 1)
        .end_team(200, 201, 1);
    const Report report = sampled_report(trace);
    const Finding& first = report.findings.at(0);
    EXPECT_EQ(first.kind, Finding::Kind::shared_core);
    EXPECT_THAT(first.text, StartsWith(is_shared ? "2 threads share 1 CPU" : "Something else takes the cores"));
    EXPECT_NEAR(in_ms(first.gain.value_or(0ms)), 100, 2);
    EXPECT_EQ(std::ranges::count(kinds_in(report), "balanced"), is_shared ? 0 : 1);
  }
}

TEST(SampledFindings, TimeWithoutACoreIsNotBlamedOnTheCode) {
  SyntheticTrace trace(2, 301);
  trace.on(0).run(0, 100, "main solve").call(100, 301, "Barrier", {}, 1);
  trace.on(1).run(0, 300, "main solve", 2).call(300, 301, "Barrier", {}, 1);
  const Report report = sampled_report(trace);
  EXPECT_THAT(report.diagnosis.causes.at(0).breakdown.functions, IsEmpty());
  EXPECT_EQ(report.diagnosis.causes.at(0).breakdown.without_core, 200ms);
  EXPECT_THAT(kinds_in(report), ElementsAre("shared_core", "hot_function"));
}

TEST(SampledFindings, WaitingForAWriterIsIo) {
  SyntheticTrace trace(2, 201);
  trace.on(0).run(0, 50, "main solve").run(50, 80, "main save libc:__fprintf_chk");
  trace.on(0).block(80, 200, "main save libc:fsync", sampling::Blocking::file_io).call(200, 201, "Barrier", {}, 1);
  trace.on(1).run(0, 50, "main solve").call(50, 201, "Barrier", {}, 1);
  const Report report = sampled_report(trace);
  ASSERT_THAT(kinds_in(report), ElementsAre("io", "hot_function"));
  EXPECT_THAT(names_in(report, report.findings[0].breakdown), ElementsAre("save 150"));
  EXPECT_EQ(report.findings[0].gain, 150ms);
  EXPECT_THAT(report.findings[0].ranks, ElementsAre(0));
}

TEST(SampledFindings, MemoryMustGrowToTheEnd) {
  SyntheticTrace trace(3, 1000);
  for (int step = 0; step < 1000; ++step) {
    const std::array<std::uint64_t, 3> megabytes{100U + std::min(step, 600), 100U + step, step < 800 ? 100U : 900U};
    for (int rank = 0; rank < 3; ++rank)
      trace.on(rank).note(step, "sampling:usage", {{"resident_bytes", megabytes.at(rank) << 20}});
  }
  const Report report = sampled_report(trace);
  EXPECT_EQ(report.findings.at(0).kind, Finding::Kind::memory);
  EXPECT_THAT(report.findings[0].ranks, ElementsAre(1));
  EXPECT_THAT(report.rank_use.at(1).course, SizeIs(AllOf(Ge(32), Le(64))));
  EXPECT_EQ(report.rank_use[1].course.back().resident_bytes, 1099ULL << 20);
}

}  // namespace
}  // namespace hpctrace::test
