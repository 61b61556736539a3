// Comparisons of made-up traces and reports, whose exact figures follow from their text.
#include <nlohmann/json.hpp>

#include "output/compare/compare.hpp"
#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

using namespace analysis::compare;
using nlohmann::json;
using testing::DoubleNear;
using testing::Optional;

auto about(double value) { return DoubleNear(value, 1e-9); }

// Each rank works for its milliseconds, and then all meet in a barrier that takes `transfer` more.
Side traced(const std::vector<int>& works, int transfer) {
  SyntheticTrace trace(static_cast<int>(works.size()), 0);
  const int end = 1 + std::ranges::max(works) + transfer;
  for (int rank = 0; rank < std::ssize(works); ++rank) {
    trace.on(rank).call(0, 1, "Init", {}, 1).call(1 + works[rank], end, "Barrier", {}, 2);
    trace.on(rank).call(end, end + 1, "Finalize", {}, 3);
  }
  const std::string name = std::to_string(works.size());
  return {name, {read_run(name, output::report_json(report_of(trace, {}, {})))}};
}

std::vector<std::optional<double>> row_of(const Scaling& scaling, const std::string& key) {
  return std::ranges::find(scaling.rows, key, &Scaling::Row::key)->values;
}

auto are(double one, double two, double four) {
  return ElementsAre(Optional(about(one)), Optional(about(two)), Optional(about(four)));
}

void expect_parts_add_up(const Difference& difference) {
  double before = 0;
  double after = 0;
  for (const Change& change : difference.changes) {
    before += change.before;
    after += change.after;
  }
  EXPECT_THAT(before, about(difference.before));
  EXPECT_THAT(after, about(difference.after));
}

TEST(Scaling, Strong) {
  const Comparison result = compare({traced({400, 200, 200, 200}, 100), traced({800}, 0), traced({500, 400}, 125)}, {});
  const Scaling scaling = result.scaling.value_or(Scaling{});
  ASSERT_THAT(scaling.sizes, SizeIs(3));
  EXPECT_EQ(scaling.kind, Scaling::Kind::strong);
  EXPECT_THAT(scaling.sizes[2].speedup, about(1.6));
  EXPECT_THAT(row_of(scaling, "load_balance"), are(1, 0.9, 0.625));
  EXPECT_THAT(row_of(scaling, "communication"), are(1, 0.8, 0.8));
  EXPECT_THAT(row_of(scaling, "parallel"), are(1, 0.72, 0.5));
  EXPECT_THAT(row_of(scaling, "computation_scaling"), are(1, 8.0 / 9, 0.8));
  EXPECT_THAT(row_of(scaling, "global"), are(1, 0.64, 0.4));
  EXPECT_EQ(scaling.rows.at(scaling.falling.value_or(0)).key, "load_balance");
  ASSERT_THAT(scaling.losses, SizeIs(2));
  EXPECT_THAT(scaling.losses[0].difference(), about(0.2));
  EXPECT_EQ(scaling.losses[1].function, "MPI_Barrier");
  EXPECT_THAT(scaling.losses[1].difference(), about(0.1));
  EXPECT_THAT(output::comparison_text(result, false), HasSubstr("Load balance falls most, from 100% to 62%."));
}

TEST(Scaling, Weak) {
  const std::vector sides{traced({400}, 0), traced({400, 400}, 100), traced({500, 500, 500, 500}, 500)};
  const Scaling scaling = compare(sides, {}).scaling.value_or(Scaling{});
  ASSERT_THAT(scaling.sizes, SizeIs(3));
  EXPECT_EQ(scaling.kind, Scaling::Kind::weak);
  EXPECT_THAT(scaling.sizes[2].speedup, about(1.6));
  EXPECT_THAT(row_of(scaling, "computation_scaling"), are(1, 1, 0.8));
  EXPECT_THAT(row_of(scaling, "global"), are(1, 0.8, 0.4));
  EXPECT_EQ(scaling.rows.at(scaling.falling.value_or(0)).key, "communication");
  EXPECT_EQ(scaling.losses.at(0).function, "MPI_Barrier");
  const Scaling told =
      compare(sides, {.scaling = Scaling::Kind::strong, .fail_if_slower = {}}).scaling.value_or(scaling);
  EXPECT_THAT(row_of(told, "computation_scaling"), are(1, 0.5, 0.2));
}

// The report of two ranks and 20 steps. Rank 0 runs `solve` and `update`, and rank 1 one second of each.
json report_with(double solve, double update = 1, int first_line = 10) {
  const double seconds = solve + update;
  const auto function = [&](int rank, const std::string& name, double time) -> json {
    const std::string site = fmt::format("{} at /src/app.c:{}", name, first_line + (name == "solve" ? 0 : 5));
    return {{"rank", rank}, {"function", name}, {"site", site}, {"seconds", time}, {"total_seconds", time}};
  };
  json cause{{"name", "MPI_Barrier"}, {"activity", "code before MPI_Barrier"}, {"site", "main at /src/app.c:90"}};
  cause["seconds"] = seconds - 2;
  cause["functions"] = {function(0, "solve", solve - 1), function(0, "update", update - 1)};
  json report{{"program", "app"}, {"ranks", 2}, {"seconds", seconds + 0.1}};
  report["window"] = {{"from", 0}, {"to", seconds}};
  report["threads"] = {{{"parts", {{"work", seconds}}}}, {{"parts", {{"work", 2}, {"mpi_wait", seconds - 2}}}}};
  report["functions"] = {function(0, "solve", solve), function(0, "update", update), function(1, "solve", 1),
                         function(1, "update", 1)};
  report["causes"] = json::array({cause});
  cause["seconds"] = seconds;
  report["critical_path"] = json::array({cause});
  report["steps"] = {{"count", 20}, {"seconds", std::vector(20, seconds / 20)}};
  return report;
}

Side side_of(const std::vector<json>& reports) {
  Side side{"side", {}};
  for (const json& report : reports) side.runs.push_back(read_run("run", report.dump()));
  return side;
}

Comparison gated(const std::vector<json>& before, const std::vector<json>& after) {
  return compare({side_of(before), side_of(after)}, {.scaling = {}, .fail_if_slower = 5});
}

Gate::Result gate_on(const std::vector<json>& before, const std::vector<json>& after) {
  return gated(before, after).gate.value_or(Gate{}).result;
}

TEST(Changes, FunctionThatMovedAnswersForTheWaitingThatItCauses) {
  const Comparison result = gated({report_with(1)}, {report_with(1.2, 1, 300)});
  const Change& first = result.overall.changes.at(0);
  EXPECT_EQ(first.function, "solve");
  EXPECT_EQ(first.site, "solve at /src/app.c:300");
  EXPECT_THAT(first.difference(), about(0.2));
  EXPECT_THAT(first.waiting, about(0.1));
  expect_parts_add_up(result.overall);
  EXPECT_THAT(output::verdict_of(result),
              ElementsAre(StartsWith("side is 10% slower than side: 2.20 s against 2.00 s."),
                          "It loses 200.0 ms in solve (app.c:300).", StartsWith("The gate fails")));
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(Changes, PartsAddUpWhateverASideLacks) {
  for (const std::vector<std::string>& keys :
       {std::vector<std::string>{"functions"}, {"critical_path", "causes"}, {"functions", "critical_path", "causes"}}) {
    json before = report_with(1.1);
    for (const std::string& key : keys) before.erase(key);
    expect_parts_add_up(gated({before, report_with(1)}, {report_with(1.5, 1.3)}).overall);
  }
}

TEST(Changes, NamesOutliveOffsetsAndTemplateArguments) {
  EXPECT_EQ(function_at("void dd::send<std::pair<int, float> >+0xd4 in /lib/libmd.so"), "dd::send");
  EXPECT_EQ(function_at("(anonymous namespace)::solve near /src in here/a.cpp:3"), "(anonymous namespace)::solve");
  EXPECT_EQ(function_at("0x11cc in /usr/bin/lmp"), "lmp");
}

TEST(Gate, DifferenceWithinTheScatterOfRunsIsNoise) {
  const std::vector before{report_with(1), report_with(1.5), report_with(1.1)};
  EXPECT_EQ(gate_on(before, {report_with(1.6), report_with(1.1), report_with(1.5)}), Gate::Result::too_noisy);
  EXPECT_EQ(gate_on(before, {report_with(2.6), report_with(2.1), report_with(2.5)}), Gate::Result::failed);
  EXPECT_EQ(gate_on(before, {report_with(1.25)}), Gate::Result::passed);
  EXPECT_FALSE(gated(before, {report_with(1.25)}).overall.is_clear());
}

TEST(Gate, SingleRunThatWasHeldUpForAWhileIsNoise) {
  json after = report_with(1.2);
  after["steps"]["seconds"] = std::vector(20, 0.1);
  after["steps"]["seconds"][7] = after["steps"]["seconds"][8] = 0.2;
  EXPECT_EQ(gate_on({report_with(1)}, {after}), Gate::Result::too_noisy);
}

TEST(Gate, SingleRunWithoutItsCoresIsNoise) {
  json after = report_with(1);
  after["window"]["to"] = 3;
  after["threads"] = {{{"parts", {{"work", 3}}}}, {{"parts", {{"work", 3}}}}};
  after["thread_use"] = {{{"work_run_queue_seconds", 1}}, {{"work_run_queue_seconds", 1}}};
  after["steps"]["seconds"] = std::vector(20, 0.15);
  const Comparison result = gated({report_with(1)}, {after});
  EXPECT_EQ(result.gate.value_or(Gate{}).result, Gate::Result::too_noisy);
  EXPECT_EQ(result.overall.changes.at(0).text, "waiting for a core");
}

TEST(Gate, RunThatDidNotEndIsNotJudged) {
  json after = report_with(1);
  after["ending"] = json::object();
  EXPECT_THROW(gated({report_with(1)}, {after}), Error);
  EXPECT_THAT(compare({side_of({report_with(1)}), side_of({after})}, {}).warnings,
              ElementsAre(HasSubstr("incomplete")));
}

TEST(History, NamesTheRunThatBroughtTheChange) {
  std::vector<Side> sides;
  for (const double update : {1.0, 1.0, 1.6, 1.6}) {
    sides.push_back(side_of({report_with(1, update)}));
    sides.back().name = fmt::format("commit-{}", sides.size());
  }
  const Comparison result = compare(sides, {});
  ASSERT_THAT(result.history, SizeIs(3));
  EXPECT_FALSE(result.history[0].is_clear());
  EXPECT_EQ(output::verdict_of(result).back(),
            "The largest change, +30%, comes with commit-3: 600.0 ms in update (app.c:15).");
}

}  // namespace
}  // namespace hpctrace::test
