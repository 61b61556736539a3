// Every value here is from the comments in programs/long_runs.c.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

void expect_matches(const Job& job, const std::vector<Traffic>& matched, int unknown) {
  const json report = job.report();
  EXPECT_EQ(messages_in(report), matched);
  EXPECT_EQ(report["unknown_messages"], unknown);
  EXPECT_EQ(report["unmatched_messages"], 0);
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(job.must("hpctrace report trace").out, StartsWith("Note: "));
}

std::uint64_t size_of_trace(const Job& job) { return std::stoull(job.must("du -sb trace").out); }

TEST(Polls, TenMillionFoldIntoOneSliceWithExactCounts) {
  const Job job("long_runs", {.ranks = 1, .options = "--keep-raw", .arguments = "polls"});
  EXPECT_THAT(job.events().named("polling_enter"), SizeIs(1));
  EXPECT_THAT(rows(job.report()["calls"], {{"count", 5000000}}), SizeIs(2));
  EXPECT_LT(size_of_trace(job), 1'000'000);
}

// Without the three hidden sends in the order, the first seven receives would be matched: 28 B.
TEST(Filters, AHiddenFunctionShiftsNoMatch) {
  const Job job("long_runs", {.options = "--exclude 'mpi_ss*'", .arguments = "ten_messages"});
  EXPECT_EQ(job.events().mpi_calls(0).count("Ssend"), 0);
  expect_matches(job, {{0, 1, 7, 40}}, 3);
}

TEST(Filters, APauseShiftsNoMatch) {
  expect_matches(Job("long_runs", {.arguments = "ten_messages pause"}), {{0, 1, 7, 40}}, 3);
}

TEST(Filters, WithoutTheWaitsTheSendersSizeStandsIn) {
  expect_matches(Job("long_runs", {.options = "--exclude MPI_Wait", .arguments = "ten_messages"}), {{0, 1, 10, 55}}, 0);
}

TEST(Filters, ByRank) {
  const Job job("long_runs", {.options = "--ranks 1", .arguments = "ten_messages"});
  EXPECT_THAT(job.events().mpi_calls(0), IsEmpty());
  expect_matches(job, {}, 10);
}

TEST(Filters, ByGroup) {
  const Events only = Job("hybrid", {.options = "--include Collectives --include locks"}).events();
  EXPECT_EQ(only.mpi_calls(0), (Counts{{"Allreduce", 5}}));
  EXPECT_THAT(only.named("lock_acquired"), SizeIs(30));
  EXPECT_THAT(only.named("parallel_enter"), IsEmpty());

  const Events without = Job("hybrid", {.options = "--exclude tasks,point-to-point"}).events();
  without.expect_proper_nesting();
  EXPECT_EQ(without.mpi_calls(0).count("Sendrecv"), 0);
  EXPECT_THAT(without.named("task_enter"), IsEmpty());
  EXPECT_THAT(without.named("parallel_enter"), SizeIs(10));
}

TEST(Filters, StartPausedWaitsForPcontrol) {
  const Job job("long_runs", {.options = "--start-paused", .arguments = "ten_messages pause"});
  EXPECT_EQ(job.events().mpi_calls(0), (Counts{{"Pcontrol", 1}, {"Send", 4}, {"Barrier", 1}, {"Finalize", 1}}));
  expect_matches(job, {}, 4);
}

TEST(Limits, ATimeWindow) {
  const Job job("long_runs",
                {.ranks = 1, .options = "--start-after 1.5s --stop-after 3900ms", .arguments = "three_moments"});
  EXPECT_EQ(job.events().mpi_calls(0), (Counts{{"Query_thread", 1}}));
}

TEST(Limits, ASizeLimitStopsCleanly) {
  const Job job("long_runs", {.ranks = 1, .options = "--max-size 2M", .arguments = "many_calls"});
  EXPECT_THAT(job.result().err, HasOnce("size limit"));
  EXPECT_LT(size_of_trace(job), 2 << 20);
  const Events events = job.events();
  events.expect_proper_nesting();
  const auto tags = events.named("MPI_Send_enter").numbers("tag");
  ASSERT_THAT(tags, SizeIs(Gt(1000)));
  EXPECT_EQ(tags.back() + 1, tags.size());
  EXPECT_EQ(job.report()["lost_events"], 0);
}

TEST(Limits, AFlightRecorderKeepsTheEndAndTheDefinitions) {
  const Job job("long_runs", {.ranks = 1, .options = "--flight-recorder 256K", .arguments = "many_calls"});
  const Events events = job.events();
  const Events sends = events.named("MPI_Send_enter");
  ASSERT_THAT(sends, SizeIs(AllOf(Gt(5000), testing::Lt(256 * 1024 / 16))));
  EXPECT_EQ(sends.back().number("tag"), 2999999);
  EXPECT_EQ(sends.front().number("tag") + sends.size(), 3000000);
  EXPECT_THAT(sends.back().text("site"), EndsWith(line_with("faults/programs/long_runs.c", "MPI_PROC_NULL, i")));
  EXPECT_THAT(events.named("comm_named").texts("comm_name"), Contains("early"));
  EXPECT_EQ(job.report()["lost_events"], 0);
}

}  // namespace
}  // namespace hpctrace::test
