// The report's command line, and what it says of the run. Every value here is from the comments in the programs.
#include <fmt/format.h>

#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

json report(const Sandbox& job, const std::string& options) {
  return json::parse(job.must("hpctrace report --json " + options).out);
}

TEST(Report, TakesTimesAsRunDoesAndAddsUpRanks) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 6 1 2 && hpctrace finish trace");
  std::vector<int> ranks;
  const json some = report(job, "trace --ranks 4-5 --ranks 1 --ranks 4");
  for (const json& row : some["openmp"]) ranks.push_back(row["rank"]);
  EXPECT_THAT(ranks, ElementsAre(1, 4, 5));
  for (const std::string time : {"1.2MS", "'1200 us'", "0.00002m"})
    EXPECT_EQ(report(job, "trace --to 1h --from " + time)["window"]["from"], 0.0012) << time;
  for (const std::string options : {"--from 1x", "--from -1", "--to ''", "--ranks 1 --ranks ''"})
    EXPECT_EQ(job.run("hpctrace report trace " + options).status, 2) << options;
}

TEST(Report, WithoutAFolderTakesTheNewestAndSaysWhatWasRun) {
  const Sandbox job;
  EXPECT_THAT(job.run("hpctrace report").err, HasSubstr("there is no trace in this folder"));
  job.must("for n in 1 3; do OMP_NUM_THREADS=$n hpctrace run -- $PLAIN/crowded \"run $n\" || exit; done");
  const json newest = report(job, "");
  EXPECT_EQ(newest["schema"], 3);
  EXPECT_EQ(newest["run"]["environment"]["OMP_NUM_THREADS"], "3");
  EXPECT_THAT(newest["run"]["command"], EndsWith("crowded 'run 3'"));
  EXPECT_THAT(newest["run"]["openmp_runtime"], Not(IsEmpty()));
  EXPECT_EQ(newest["run"]["mpi_library"], nullptr);
  EXPECT_THAT(job.must("hpctrace where").err, HasSubstr("this is hpctrace-trace-2, the newest trace here"));
  EXPECT_EQ(job.must("hpctrace report hpctrace-trace-2").err, "");

  const Result older = job.must("TZ=UTC hpctrace report hpctrace-trace/");
  EXPECT_THAT(older.err, HasSubstr("A newer trace exists: hpctrace-trace-2."));
  const std::string when = job.must(fmt::format("TZ=UTC date -d @{} '+Started %F %T UTC: ' | tr -d '\\n'",
                                                report(job, "hpctrace-trace")["start_time"].get<std::int64_t>()))
                               .out;
  EXPECT_THAT(older.out, AllOf(HasSubstr("1 rank of 2 threads"), HasSubstr(when), HasSubstr("crowded 'run 1'\n"),
                               HasSubstr("OMP_NUM_THREADS=1"), HasSubstr("is estimated at")));
}

TEST(Report, GivesTheMedianAndTheLongestOfEachSite) {
  const Job job("showcase", {.arguments = "one_long"});
  const json region = rows(job.report()["constructs"], {{"name", "parallel"}, {"count", 5}}).at(0);
  EXPECT_THAT(region["median_seconds"].get<double>(), AllOf(Gt(0.018), testing::Lt(0.12)));
  EXPECT_THAT(region["longest_seconds"].get<double>(),
              AllOf(Gt(0.6), testing::Lt(region["seconds"].get<double>() - 0.08)));
  EXPECT_THAT(job.must("hpctrace report trace").out, testing::ContainsRegex("Summed +Median +Longest"));

  // Nothing runs before MPI_Init has returned, so no efficiency can be known.
  EXPECT_THAT(report(job, "trace --to 1us").at("efficiency"), AllOf(SizeIs(9), Each(json())));
}

}  // namespace
}  // namespace hpctrace::test
