// Real programs in which one thread sleeps for 0.6 s. The report must name that place, rank and thread first.
#include "test/system/waits/tables.hpp"

namespace hpctrace::test {
namespace {

constexpr double delay = 0.6;

struct Planted {
  std::string scenario;
  int ranks;
  int late_rank;
  int late_thread;
  std::string wait;
  int waiting_rank = 0;
  int waiting_thread = 0;
};

std::string planted_line(const std::string& scenario) {
  return line_with("waits/programs/planted.c", "planted: " + scenario + ".");
}

json report_with(const Sandbox& sandbox, const std::string& options) {
  return json::parse(sandbox.must("hpctrace report trace --json " + options).out);
}

using PlantedDelay = testing::TestWithParam<Planted>;

TEST_P(PlantedDelay, IsNamedFirst) {
  const Planted& planted = GetParam();
  const json report = Job("planted", {.ranks = planted.ranks, .arguments = planted.scenario}).report();
  const json& cause = report["causes"].at(0);
  EXPECT_THAT(cause["site"].get<std::string>(), EndsWith(planted_line(planted.scenario))) << report["causes"];
  EXPECT_EQ(cause["rank"], planted.late_rank);
  EXPECT_EQ(cause["thread"], planted.late_thread);
  EXPECT_EQ(report["findings"].at(0)["site"], cause["site"]);
  const json waits = rows(report["waits"],
                          {{"kind", planted.wait}, {"rank", planted.waiting_rank}, {"thread", planted.waiting_thread}});
  EXPECT_GT(seconds_in(waits), delay / 2) << report["waits"];
  EXPECT_NEAR(seconds_in(report["causes"]), seconds_in(report["waits"]), 1e-6);
  EXPECT_THAT(report["critical_path"].at(0)["site"].get<std::string>(), EndsWith(planted_line(planted.scenario)));
}

INSTANTIATE_TEST_SUITE_P(
    , PlantedDelay,
    testing::Values(Planted{"late_send", 2, 1, 0, "late_sender"}, Planted{"late_isend", 2, 1, 0, "late_sender"},
                    Planted{"probed", 2, 1, 0, "late_sender"}, Planted{"late_receive", 2, 1, 0, "late_receiver"},
                    Planted{"late_irecv", 2, 1, 0, "late_receiver"}, Planted{"allreduce", 2, 1, 0, "collective"},
                    Planted{"broadcast", 2, 1, 0, "collective"}, Planted{"reduce", 2, 1, 0, "collective"},
                    Planted{"chain", 3, 2, 1, "late_sender"}, Planted{"from_threads", 2, 1, 1, "late_sender", 0, 1},
                    Planted{"critical", 1, 0, 1, "omp_lock"}, Planted{"taskwait", 1, 0, 1, "omp_taskwait"},
                    Planted{"task_in_barrier", 1, 0, 1, "omp_barrier"}, Planted{"nested", 1, 0, 2, "omp_barrier"}),
    [](const auto& instance) { return instance.param.scenario; });

TEST(Findings, BalancedRunIsToldSo) {
  const Job job("planted", {.arguments = "balanced"});
  EXPECT_THAT(job.must("hpctrace report trace").out, HasSubstr("1. The run is balanced"));
}

TEST(Findings, ExampleNamesItsLoopAndTheFix) {
  Sandbox sandbox;
  sandbox.set("OMP_NUM_THREADS", "2");
  sandbox.must(tracing("heat", {.ranks = 1, .arguments = "3 8192"}));
  const json finding = sandbox.report()["findings"].at(0);
  EXPECT_THAT(finding["site"].get<std::string>(),
              EndsWith(line_with("../../examples/heat.c", "/* The uneven loop. */")));
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr("OMP_SCHEDULE=dynamic"));
  const std::string text = sandbox.must("hpctrace report trace").out;
  EXPECT_LT(text.find("Try:"), text.find("Parallel efficiency"));
  // A busy machine adds findings.
  EXPECT_LE(std::ranges::count(text.substr(text.find("Parallel efficiency")), '\n'), 50);
}

TEST(Narrowing, KeepsCausesOnOtherRanksAndRefusesBadValues) {
  const Job job("planted", {.arguments = "late_send"});
  const json first = report_with(job, "--ranks 0");
  EXPECT_THAT(rows(first["calls"], {{"rank", 1}}), IsEmpty());
  EXPECT_THAT(rows(first["waits"], {{"rank", 1}}), IsEmpty());
  EXPECT_EQ(first["causes"].at(0)["rank"], 1);

  const double middle = first["waits"].at(0)["worst"]["from"].get<double>() + delay / 10;
  const json window = report_with(job, "--from " + std::to_string(middle) + " --to " + std::to_string(middle + 0.1));
  EXPECT_NEAR(seconds_in(window["waits"]), 0.1, 1e-5);
  EXPECT_NEAR(seconds_in(rows(window["calls"], {{"name", "MPI_Recv"}})), 0.1, 1e-5);
  EXPECT_THAT(window["messages"], IsEmpty());

  const json profile = report_with(job, "--profile");
  EXPECT_EQ(profile["calls"], job.report()["calls"]);
  EXPECT_FALSE(profile.contains("waits"));

  for (const auto& [options, complaint] : std::map<std::string, std::string>{{"--from soon", "is not a time"},
                                                                             {"--from 2 --to 1", "is empty"},
                                                                             {"--from 9999", "after the trace's end"},
                                                                             {"--ranks 3-1", "not a list of ranks"},
                                                                             {"--ranks 7", "Choose from ranks 0"}}) {
    const Result result = job.run("hpctrace report trace " + options);
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_THAT(result.err, HasSubstr(complaint));
  }
}

TEST(PartialTrace, HiddenTaskIsNoWaitAndNoBalance) {
  const Job job("planted", {.ranks = 1, .options = "--exclude tasks", .arguments = "task_in_barrier"});
  EXPECT_THAT(job.report()["waits"], IsEmpty());
  EXPECT_THAT(job.must("hpctrace report trace").out, AllOf(StartsWith("Note: tasks"), Not(HasSubstr("is balanced"))));
}

TEST(PartialTrace, LostSenderIsNoWait) {
  const Job job("planted", {.arguments = "late_send"});
  job.must("truncate -s 100 trace/ctf/rank_1");
  EXPECT_THAT(job.report()["waits"], IsEmpty());
  EXPECT_THAT(job.must("hpctrace report trace | head -1").out, HasSubstr("lost"));
}

}  // namespace
}  // namespace hpctrace::test
