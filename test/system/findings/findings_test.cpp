// Real programs with one known problem each. The report must name it, and give only advice that fits it.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

std::string here(const std::string& scenario) {
  return line_with("findings/programs/problems.c", "here: " + scenario + ".");
}

// With one rank where it can be, so that a busy machine adds no waiting, and without the samples that would tell of it.
json findings_on(const std::string& scenario, int ranks = 1) {
  return Job("problems", {.ranks = ranks, .options = "--sample off", .arguments = scenario}).report().at("findings");
}

json first_of(const std::string& kind, const json& findings) {
  const json found = rows(findings, {{"kind", kind}});
  EXPECT_THAT(found, Not(IsEmpty())) << findings;
  return found.at(0);
}

std::string text_of(const json& finding) { return finding.at("text"); }
std::string advice_of(const json& finding) { return finding.at("advice"); }

TEST(Order, WritingComesBeforeASmallImbalance) {
  const json first = findings_on("small_writes", 2).at(0);
  EXPECT_EQ(first["kind"], "io");
  EXPECT_THAT(text_of(first), AllOf(HasSubstr(here("small_writes")), HasSubstr("8 B"), HasSubstr("summed over ranks")));
  EXPECT_THAT(advice_of(first), HasSubstr("larger pieces"));
}

TEST(Advice, BarrierMovesNoData) {
  const json finding = first_of("communication", findings_on("barriers"));
  EXPECT_THAT(text_of(finding), HasSubstr(here("barriers")));
  EXPECT_THAT(advice_of(finding), AllOf(HasSubstr("Remove the barriers"), Not(HasSubstr("data"))));
}

TEST(Advice, SmallReductionsAreToBeCombined) {
  const json finding = first_of("communication", findings_on("small_reductions"));
  EXPECT_THAT(text_of(finding), AllOf(HasSubstr(here("small_reductions")), HasSubstr("moves 4 B")));
  EXPECT_THAT(advice_of(finding), AllOf(HasSubstr("Combine"), Not(HasSubstr("data"))));
}

TEST(Advice, NonBlockingCallsAreOnlyForThoseWhoBlock) {
  EXPECT_THAT(advice_of(first_of("communication", findings_on("large_blocking"))), HasSubstr("non-blocking"));
  EXPECT_EQ(advice_of(first_of("communication", findings_on("large_nonblocking"))), "Move less data.");
}

TEST(Advice, CriticalSectionIsALock) {
  const json held = findings_on("long_critical").at(0);
  EXPECT_EQ(held["kind"], "lock");
  EXPECT_THAT(text_of(held), HasSubstr(here("long_critical")));
  EXPECT_THAT(advice_of(held), HasSubstr("Hold the lock for less time"));
  // Six turns of 50 ms become two.
  EXPECT_NEAR(held["gain_seconds"].get<double>(), 0.2, 0.08);
  const json busy = findings_on("busy_critical");
  EXPECT_THAT(advice_of(first_of("lock", busy)), HasSubstr("reduction"));
  EXPECT_THAT(busy.dump(), Not(HasSubstr("nowait")));
}

TEST(Grouping, TinyRegionsAreOneFinding) {
  const json findings = findings_on("tiny_regions");
  EXPECT_THAT(rows(findings, {{"kind", "fine_grained"}}), SizeIs(1)) << findings;
  EXPECT_THAT(text_of(first_of("fine_grained", findings)), HasSubstr("3,000 parallel regions"));
}

json verdict_on(const std::string& scenario) {
  const Sandbox sandbox;
  EXPECT_NE(sandbox.run(tracing("problems", {.arguments = scenario})).status, 0);
  return sandbox.report().at("findings").at(0);
}

TEST(Verdict, DeadlockComesFirst) {
  const json first = verdict_on("deadlock");
  EXPECT_EQ(first["kind"], "deadlock");
  EXPECT_EQ(first["ranks"], json({0, 1}));
  EXPECT_THAT(text_of(first),
              AllOf(HasSubstr("Deadlock: rank 0 waits for rank 1"), HasSubstr("tag 7"), HasSubstr(here("deadlock"))));
}

TEST(Verdict, NamesTheRankThatDied) {
  const json first = verdict_on("crash");
  EXPECT_EQ(first["kind"], "died");
  EXPECT_EQ(first["ranks"], json({1}));
  EXPECT_THAT(text_of(first), HasSubstr(here("crash")));
}

// The rest of the campaign needs an idle machine.
TEST(Campaign, GeneratedProgramsHaveTheirDelayNamedFirst) {
  const Sandbox sandbox;
  const Result result = sandbox.must(
      "$SOURCE/test/system/findings/campaign.py --hpctrace hpctrace --longer 6 --delayed 6 --even 2 --gains 0 "
      "--no-example");
  EXPECT_THAT(result.out, AllOf(HasSubstr("6 of 6 programs with a delay"), HasSubstr("2 of 2 programs without")));
}

}  // namespace
}  // namespace hpctrace::test
