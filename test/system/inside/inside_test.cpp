// Optimised programs with one planted function each. The report must name it first.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

std::string first_function(const json& row) {
  const json& functions = row.at("functions");
  return functions.empty() ? "none in " + row.dump() : functions[0].at("function").get<std::string>();
}

json first_of(const std::string& kind, const json& report) {
  const json found = rows(report.at("findings"), {{"kind", kind}});
  EXPECT_THAT(found, Not(IsEmpty())) << report.at("findings");
  return found.at(0);
}

// A busy machine can make any stretch late by chance, but adds no CPU time to it.
void expect_planted_first(const json& report, const std::string& name = "planted") {
  for (const char* table : {"causes", "critical_path", "findings"}) {
    json largest = {{"function", "none"}, {"seconds", 0}};
    for (const json& row : report.at(table)) {
      if (!row.at("functions").empty() && row["functions"][0]["seconds"] > largest["seconds"])
        largest = row["functions"][0];
    }
    EXPECT_THAT(largest["function"].get<std::string>(), EndsWith(name)) << table << report.at(table);
    EXPECT_GT(largest["seconds"], 0.08) << table;
  }
  EXPECT_THAT(first_function(first_of("imbalance", report)), EndsWith(name));
}

json report_on(const std::string& program, const std::string& scenario, int ranks) {
  Sandbox sandbox;
  sandbox.set("OMP_WAIT_POLICY", "passive");
  sandbox.must(tracing(program, {.ranks = ranks, .arguments = scenario}));
  return sandbox.report();
}

class Planted : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Planted, testing::Values("inside", "inside_gcc"), [](const auto& one) { return one.param; });

TEST_P(Planted, OnALateRank) {
  const json report = report_on(GetParam(), "ranks", 2);
  expect_planted_first(report);
  const json own = rows(report.at("functions"), {{"function", "planted"}});
  ASSERT_THAT(own, SizeIs(1));
  EXPECT_EQ(own[0]["rank"], 1);
  EXPECT_NEAR(own[0]["total_seconds"].get<double>(), 0.2, 0.06);
  EXPECT_THAT(own[0]["site"].get<std::string>(), EndsWith(line_with("inside/programs/inside.c", "void planted")));
  const json path = rows(report.at("call_paths"), {{"name", "MPI_Barrier"}}).at(0).at("path");
  EXPECT_EQ(path.front()["function"], "main");
  EXPECT_EQ(path.back()["function"], "ranks");
}

TEST_P(Planted, InATask) { expect_planted_first(report_on(GetParam(), "tasks", 1)); }

TEST_P(Planted, InANestedTeam) { expect_planted_first(report_on(GetParam(), "nested", 1)); }

TEST(Languages, CxxBehindATemplate) {
  const json report = report_on("inside_cxx", "", 1);
  expect_planted_first(report, "Solver::planted");
  EXPECT_THAT(first_of("imbalance", report)["site"].get<std::string>(),
              EndsWith(line_with("inside/programs/inside.cpp", "The uneven kernel")));
}

TEST(Languages, Fortran) { expect_planted_first(report_on("inside_fortran", "", 2)); }

TEST(Languages, Python) {
  const Sandbox sandbox;
  sandbox.must(
      "hpctrace run -o trace -- $OPENMPI/mpiexec -n 2 /usr/bin/python3 $SOURCE/test/system/inside/programs/inside.py");
  expect_planted_first(sandbox.report());
}

TEST(Node, ThreadsOnOneCore) {
  Sandbox sandbox;
  sandbox.set("OMP_WAIT_POLICY", "passive");
  sandbox.must("taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') " +
               tracing("inside", {.ranks = 1, .arguments = "even"}));
  const json report = sandbox.report();
  EXPECT_THAT(first_of("shared_core", report)["text"].get<std::string>(), StartsWith("2 threads share 1 CPU"));
  EXPECT_THAT(rows(report["findings"], {{"kind", "balanced"}}), IsEmpty());
  EXPECT_EQ(first_function(first_of("hot_function", report)), "planted");
}

TEST(Node, FormattedOutputIsIo) {
  const json finding = first_of("io", report_on("inside_gcc", "save", 2));
  EXPECT_EQ(first_function(finding), "save");
  EXPECT_EQ(finding["ranks"], json::array({0}));
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr("binary"));
}

TEST(Node, MemoryKeepsGrowing) {
  const json report = report_on("inside", "leak", 1);
  EXPECT_EQ(first_of("memory", report)["ranks"], json::array({0}));
  EXPECT_GT(report["rank_use"].at(0)["peak_resident_bytes"], 120 << 20);
}

TEST(Where, ShowsPathsAndWhatThreadsDo) {
  const Sandbox sandbox;
  Running job = sandbox.start(tracing("inside", {.arguments = "stuck"}));
  const auto is_whole =
      AllOf(HasSubstr("last sampled in planted at inside.c"), HasSubstr("blocked in await_input at inside.c"),
            testing::ContainsRegex("rank 0: MPI_Barrier[^\n]*\n +main [^\n]* > stuck"));
  std::string text;
  eventually([&] { return testing::Value(text = sandbox.run("hpctrace where trace").out, is_whole); }, 30s);
  EXPECT_THAT(text, is_whole);
  sandbox.must("touch go");
  EXPECT_NE(job.wait().status, 0);
  EXPECT_EQ(rows(sandbox.report()["open_calls"], {{"rank", 0}}).at(0)["path"].back()["function"], "stuck");
}

}  // namespace
}  // namespace hpctrace::test
