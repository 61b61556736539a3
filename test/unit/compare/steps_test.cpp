// Loops written by hand, with times in milliseconds. They have sites and no call paths, which is the harder case.
#include <random>

#include "analysis/steps/wording.hpp"
#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

using analysis::MainLoop;

// A program whose ranks all make the same calls. Each is a barrier, and known by its line.
class Program {
 public:
  explicit Program(int ranks = 1) : trace_(ranks, 0), now_(ranks, 1) { call(1, "Init"); }

  void work(int time) {
    for (int& now : now_) now += time;
  }
  void work_on(int rank, int time) { now_.at(rank) += time; }
  void call(int line, const std::string& function = "Barrier") {
    const int end = std::ranges::max(now_) + 1;
    for (int rank = 0; rank < std::ssize(now_); ++rank)
      trace_.on(rank).call(std::exchange(now_[rank], end), end, function, {}, line);
  }
  void calls(int times, int line) {
    for (int i = 0; i < times; ++i) call(line);
  }
  void enter(const std::string& region) {
    for (int rank = 0; rank < std::ssize(now_); ++rank) trace_.on(rank).region(now_[rank], region);
  }
  void leave() {
    for (int rank = 0; rank < std::ssize(now_); ++rank) trace_.on(rank).leave(now_[rank]);
  }

  analysis::Report report(const std::string& step = {}) {
    call(2, "Finalize");
    Selection selection;
    selection.step = step;
    analysis::Report whole = report_of(trace_, selection, {.threads = 1});
    if (now_.size() > 1) {
      const analysis::Tuning shared{.threads = 3, .timeline_bytes = 0, .round = 17};
      EXPECT_EQ(output::report_json(report_of(trace_, selection, shared)), output::report_json(whole));
    }
    return whole;
  }
  MainLoop loop(const std::string& step = {}) { return report(step).main_loop.value_or(MainLoop{}); }

 private:
  SyntheticTrace trace_;
  std::vector<int> now_;
};

MainLoop loop_of(int steps, const std::function<void(Program&, int)>& step, int ranks = 1) {
  Program program(ranks);
  program.work(50);
  program.calls(4, 3);
  for (int i = 0; i < steps; ++i) step(program, i);
  program.call(4);
  return program.loop();
}

TEST(Steps, SetUpTypicalStepAndTheSlowOneWithItsRank) {
  Program program(3);
  program.work(300);
  program.call(3);
  for (int step = 0; step < 40; ++step) {
    program.work(9);
    if (step == 27) program.work_on(2, 500);
    program.call(10);
  }
  program.call(4);
  program.work(70);
  const analysis::Report report = program.report();
  ASSERT_TRUE(report.main_loop);
  const MainLoop loop = report.main_loop.value_or(MainLoop{});
  EXPECT_EQ(loop.count, 40);
  EXPECT_EQ(loop.median, 10ms);
  EXPECT_EQ(loop.setup, 301ms);
  EXPECT_EQ(loop.teardown, 71ms);
  EXPECT_EQ(loop.slow_count, 1);
  const MainLoop::Step& slowest = loop.longest.at(0);
  EXPECT_EQ(slowest.index, 27);
  EXPECT_EQ(slowest.length(), 510ms);
  const MainLoop::Reason reason = slowest.reason.value_or(MainLoop::Reason{});
  EXPECT_EQ(reason.thread.rank, 2);
  EXPECT_EQ(reason.activity.site, 10);
  EXPECT_EQ(reason.excess, 500ms);
  const auto finding = std::ranges::find(report.findings, analysis::Finding::Kind::slow_step, &analysis::Finding::kind);
  ASSERT_NE(finding, report.findings.end());
  EXPECT_EQ(finding->gain, 500ms);
  EXPECT_THAT(finding->text, StartsWith("Step 27 of 40 takes 510.0 ms"));
  EXPECT_THAT(finding->advice, HasSubstr("--from 0.573 --to 1.083"));
}

TEST(Steps, WorkAfterTheLastCallBelongsToItsStep) {
  const MainLoop loop = loop_of(30, [](Program& program, int step) {
    program.call(10);
    program.work(step == 12 ? 200 : 9);
  });
  EXPECT_EQ(loop.count, 30);
  EXPECT_EQ(loop.longest.at(0).index, 12);
  EXPECT_EQ(loop.teardown, 1ms);
}

// The last 2 of each pause begin the next step, so the sleep ends in step 13.
TEST(Steps, ASleepThatOutlastsItsStepCountsForIt) {
  SyntheticTrace trace(1, 0);
  SyntheticTrace::Thread& thread = trace.on(0).call(1, 2, "Init", {}, 1);
  int now = 4;
  for (int step = 0; step < 30; ++step) {
    thread.call(now, now + 1, "Barrier", {}, 10);
    if (step == 12) thread.block(now + 1, now + 501, "main save libc:nanosleep");
    now += step == 12 ? 501 : 10;
  }
  thread.call(now, now + 1, "Finalize", {}, 2);
  const analysis::Report report = report_of(trace, {}, {.threads = 1});
  const MainLoop::Step slowest = report.main_loop.value_or(MainLoop{}).longest.at(0);
  EXPECT_EQ(slowest.index, 12);
  const auto functions = slowest.reason.value_or(MainLoop::Reason{}).breakdown.functions;
  ASSERT_THAT(functions, SizeIs(1));
  EXPECT_EQ(report.site(functions[0].site).function, "save");
  EXPECT_NEAR(in_ms(functions[0].blocked), 491, 1);  // All that the step has over a usual one.
}

TEST(Steps, ProgramWithoutALoopHasNone) {
  Program program;
  program.calls(20, 3);
  for (int line = 10; line < 20; ++line) {
    program.work(500);
    program.call(line);
  }
  program.calls(20, 3);
  EXPECT_FALSE(program.report().main_loop);
}

TEST(Steps, InnerLoopsAreNoSteps) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto between = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
    const int steps = between(20, 40);
    const auto solver = [&](Program& program, int /*step*/) {
      for (int left = between(seed % 2 == 0 ? 1 : 5, 12); left > 0; --left) {
        program.call(10);
        program.work(between(4, 6));
        program.call(11);
      }
      program.call(12);
    };
    const auto neighbours = [&](Program& program, int /*step*/) {
      program.calls(between(1, 6), 10);
      program.calls(6, 11);
      program.work(between(20, 30));
    };
    const auto stages = [&](Program& program, int /*step*/) {
      program.call(12);
      for (unsigned stage = 0; stage < 2 + seed % 3; ++stage) {
        program.work(5);
        program.call(10);
      }
    };
    EXPECT_EQ(loop_of(steps, solver).count, steps) << seed;
    EXPECT_EQ(loop_of(steps, neighbours).count, steps) << seed;
    EXPECT_EQ(loop_of(steps, stages).count, steps) << seed;
  }
}

TEST(Steps, CallsOfSomeStepsMakeNoOuterLoop) {
  for (const int period : {2, 3, 4, 5, 10, 20}) {
    const auto output = [&](Program& program, int step) {
      program.work(9);
      program.call(10);
      if (step % period != 0) return;
      program.work(30);
      program.call(11);
    };
    EXPECT_EQ(loop_of(120, output).count, 120) << period;
  }
  std::minstd_rand random(1);
  const auto by_chance = [&](Program& program, int /*step*/) {
    program.call(10);
    program.work(9);
    if (random() % 4 == 0) program.call(11);
    program.call(12);
  };
  EXPECT_EQ(loop_of(120, by_chance).count, 120);
}

// As in molecular dynamics: no call comes exactly once in each step.
TEST(Steps, StepsThatRebuildAreAVariant) {
  const MainLoop loop = loop_of(
      100,
      [](Program& program, int step) {
        program.calls(2, step % 20 == 19 ? 9 : 10);
        program.work(step % 20 == 19 ? 90 : 20);
        program.calls(2, 11);
        if (step % 50 == 49) program.call(30);
      },
      2);
  EXPECT_EQ(loop.count, 100);
  EXPECT_EQ(loop.slow_count, 5);
  ASSERT_THAT(loop.variants, SizeIs(1));
  const MainLoop::Variant& variant = loop.variants[0];
  EXPECT_THAT((std::array<std::uint64_t, 4>{variant.site, variant.count, variant.first, variant.period}),
              ElementsAre(9, 5, 19, 20));
  EXPECT_EQ(variant.median, 94ms);
}

TEST(Steps, DriftMakesNoStepSlow) {
  const MainLoop loop = loop_of(
      100,
      [](Program& program, int step) {
        program.work(9);
        program.work_on(1, step);
        program.call(10);
      },
      2);
  const MainLoop::Drift drift = loop.drift.value_or(MainLoop::Drift{});
  EXPECT_TRUE(drift.is_clear);
  EXPECT_EQ(drift.early, 19ms);
  EXPECT_EQ(drift.late, 99ms);
  EXPECT_EQ(drift.reason.value_or(MainLoop::Reason{}).thread.rank, 1);
  EXPECT_EQ(loop.slow_count, 0);
}

TEST(Steps, RegionNamesTheStep) {
  const auto count = [](const std::string& region, const std::string& asked) {
    Program program;
    for (int outer = 0; outer < 3; ++outer) {
      program.enter(region);
      for (int inner = 0; inner < 20; ++inner) {
        program.work(5);
        program.call(10);
      }
      program.leave();
    }
    return program.loop(asked).count;
  };
  EXPECT_EQ(count("phase", ""), 60);
  EXPECT_EQ(count("phase", "phase"), 3);
  EXPECT_EQ(count("Time step", ""), 3);
  EXPECT_EQ(count("phase", "off"), 0);
  EXPECT_THROW(count("phase", "other"), Error);
}

TEST(Steps, LongLoopKeepsItsSlowStepInFewPoints) {
  const MainLoop loop = loop_of(20000, [](Program& program, int step) {
    program.work(step == 17001 ? 50 : 1);
    program.call(10);
  });
  EXPECT_EQ(loop.count, 20000);
  ASSERT_THAT(loop.points, SizeIs(1000));
  EXPECT_EQ(loop.points[850].longest, 17001);
  EXPECT_EQ(loop.points[850].total, 89ms);
}

}  // namespace
}  // namespace hpctrace::test
