// What a summary keeps of a job that ends normally. Every value here is from programs/totals.c.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

// These keys of each row, in an order that does not depend on the report's.
std::multiset<json> columns(const json& table, std::initializer_list<const char*> keys) {
  std::multiset<json> found;
  for (const json& row : table) {
    json kept;
    for (const char* key : keys) kept[key] = row.at(key);
    found.insert(kept);
  }
  return found;
}

SUITE_ON_EACH_MPI(Totals, "totals");

// With a mark, the raw data of a full trace reads as a summary that is yet to be folded.
TEST_P(Totals, EqualThoseOfTheFullTraceOfTheSamePackets) {
  const Job job("totals", {.mpi = GetParam(), .options = "--keep-raw", .arguments = "everything 8"});
  job.must("mkdir folded; cp -r trace/raw folded; for node in folded/raw/*/; do touch $node/summary; done");
  job.must("hpctrace finish folded");
  const json full = job.report();
  const json summary = job.report("folded");
  ASSERT_EQ(summary["transport"], "summary");
  for (const char* key : {"ranks", "run", "flaws", "openmp", "messages", "unreceived_messages", "message_sizes",
                          "one_sided", "files", "unmatched_messages"})
    EXPECT_EQ(summary[key], full[key]) << key;
  const auto expect_same = [&](const char* table, std::initializer_list<const char*> keys) {
    EXPECT_THAT(full[table], Not(IsEmpty())) << table;
    EXPECT_EQ(columns(summary[table], keys), columns(full[table], keys)) << table;
  };
  expect_same("call_sites", {"rank", "name", "site", "count"});
  expect_same("constructs", {"rank", "name", "site", "count"});
  expect_same("call_paths", {"rank", "name", "path", "count"});
  expect_same("collectives", {"name", "communicator", "calls", "matched", "sent_bytes", "received_bytes"});
  expect_same("communicators", {"name", "size", "messages", "bytes"});
  for (const auto& [key, value] : full["efficiency"].items())
    EXPECT_NEAR(summary["efficiency"][key].get<double>(), value.get<double>(), 0.01) << key;
  for (const char* table : {"call_sites", "constructs"}) {
    for (const json& row : full[table]) {
      const json own = rows(summary[table], {{"rank", row["rank"]}, {"name", row["name"]}, {"site", row["site"]}});
      const double seconds = row["seconds"];
      EXPECT_NEAR(own.at(0)["seconds"].get<double>(), seconds, 0.01 * seconds + 1e-6) << row;
    }
  }
}

// The rings are small, so that the collector folds many times.
TEST(Summary, CountsAllThatTheCollectorFolds) {
  const Job job("totals", {.options = "--store summary --buffer-size 64K", .arguments = "exchange 40"});
  EXPECT_THAT(job.result().err, AllOf(HasSubstr("the summary is in trace"), Not(HasSubstr("Trace Compass"))));
  EXPECT_EQ(job.must("find trace -type f").out, "trace/summary/totals\n");
  EXPECT_LT(fs::file_size(job.path() / "trace/summary/totals"), 20'000);
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 5 * 40, 124 * 40}, Traffic{1, 0, 5 * 40, 124 * 40}));
  const json report = job.report();
  EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Send"}, {"count", 1001 * 40}}), SizeIs(2));
  EXPECT_THAT(rows(report["collectives"], {{"communicator", "reversed"}, {"calls", 2 * 40}, {"matched", 40}}),
              SizeIs(1));

  double calls = 0;
  double in_bins = 0;
  for (const json& row : report["calls"]) calls += row["count"].get<double>();
  for (const json& bin : report["summary"]["course"]) in_bins += bin["calls"].get<double>();
  EXPECT_THAT(report["summary"]["course"], SizeIs(64));
  EXPECT_NEAR(in_bins, calls, 0.01 * calls);
}

TEST(Summary, NamesTheFunctionThatMakesARankLateAndStandsAlone) {
  const Sandbox job;
  job.must("cp $MPICH/totals app; hpctrace run --store summary -o first -- $MPICH/mpiexec -n 2 ./app uneven");
  job.must("rm app; mv first trace");
  const json report = job.report();
  EXPECT_EQ(report["functions"].at(0)["function"], "extra_work");
  EXPECT_THAT(report["functions"].at(0)["site"].get<std::string>(), HasSubstr("totals.c:"));
  EXPECT_THAT(rows(report["findings"], {{"kind", "hot_function"}}), SizeIs(1));
  const json uneven = rows(report["findings"], {{"kind", "imbalance"}}).at(0);
  EXPECT_EQ(uneven["ranks"], json{1});
  EXPECT_EQ(uneven["functions"].at(0)["function"], "extra_work");

  EXPECT_THAT(job.must("hpctrace report trace --all").out, AllOf(HasSubstr("extra_work"), HasSubstr("--store packed")));
  EXPECT_THAT(job.must("hpctrace report trace --html -").out, HasSubstr("extra_work"));
  EXPECT_THAT(job.must("hpctrace compare trace trace --json").out, HasSubstr("efficiency"));
  EXPECT_THAT(job.must("hpctrace where trace").out, HasSubstr("ended normally"));
  EXPECT_EQ(json::parse(job.must("hpctrace report trace --json --ranks 0").out)["openmp"].size(), 1);
  for (const std::string command :
       {"export trace --format json -o out.json", "pack trace", "report trace --from 0.1"}) {
    const Result refusal = job.run("hpctrace " + command);
    EXPECT_EQ(refusal.status, 2) << command;
    EXPECT_THAT(refusal.err, AllOf(HasSubstr("is a summary"), HasSubstr("--store packed"))) << command;
  }
}

TEST(Summary, RefusesSettingsThatNeedEvents) {
  const Sandbox sandbox;
  for (const std::string option : {"--flight-recorder 1M", "--max-size 1G", "--mode direct"}) {
    const Result result = sandbox.run("hpctrace run --store summary " + option + " -- true");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("does not go with --store summary"));
  }
}

}  // namespace
}  // namespace hpctrace::test
