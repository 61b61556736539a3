#include <gmock/gmock.h>

#include <csignal>
#include <numeric>
#include <random>

#include "analysis/hang/verdict.hpp"
#include "analysis/profile/durations.hpp"

namespace hpctrace::analysis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

Wait wait_for(std::vector<int> ranks, bool wants_all = false) {
  return {.kind = Wait::Kind::for_all, .needs = {std::make_shared<const Need>(Need{std::move(ranks), wants_all})}};
}

TEST(Deadlocks, HoldOnlyTheRanksOnACycle) {
  const Deadlock found = find_deadlock(
      {{{0, 0}, wait_for({1})}, {{1, 0}, wait_for({3})}, {{2, 0}, wait_for({1})}, {{3, 0}, wait_for({2})}}, {});
  EXPECT_THAT(found.ranks, ElementsAre(1, 2, 3));
  EXPECT_THAT(found.cycle, ElementsAre(1, 3, 2));
}

TEST(Deadlocks, OneRankThatRunsEndsAWaitForAnyButNotForAll) {
  for (const bool wants_all : {false, true}) {
    const Deadlock found = find_deadlock({{{0, 0}, wait_for({1, 2}, wants_all)}, {{1, 0}, wait_for({0})}}, {});
    EXPECT_THAT(found.ranks, SizeIs(wants_all ? 2 : 0));
  }
}

TEST(Deadlocks, AWildcardIsNoWaitForOneself) {
  EXPECT_THAT(find_deadlock({{{0, 0}, wait_for({0, 1})}}, {1}).ranks, IsEmpty());
  EXPECT_THAT(find_deadlock({{{0, 0}, wait_for({0})}}, {1}).cycle, ElementsAre(0));
}

// At this size, a search that is quadratic in ranks would run for minutes.
TEST(Deadlocks, InALargeJob) {
  constexpr int ranks = 20'000;
  std::map<ThreadId, Wait> chain;
  for (int rank = 0; rank < ranks; ++rank) chain[{rank, 0}] = wait_for({rank + 1});
  EXPECT_THAT(find_deadlock(chain, {}).ranks, IsEmpty());
  chain[{ranks, 0}] = wait_for({0});
  EXPECT_THAT(find_deadlock(chain, {}).cycle, SizeIs(ranks + 1));

  std::vector<int> everyone(ranks + 1);
  std::iota(everyone.begin(), everyone.end(), 0);
  const Wait wildcard = wait_for(everyone);
  for (auto& [id, wait] : chain) wait = wildcard;
  EXPECT_THAT(find_deadlock(chain, {}).cycle, ElementsAre(0, 1));
}

// Of three ranks, 1 is in its own code and the others wait for it.
std::string verdict_on(const std::map<int, int>& statuses, bool is_running = false) {
  Whereabouts found;
  found.integrity.unfinished_ranks = {0, 1, 2};
  found.integrity.statuses = statuses;
  found.integrity.is_running = is_running;
  std::vector<LastSight> sights(3);
  for (int rank = 0; rank < 3; ++rank) {
    sights[rank].place.rank = rank;
    sights[rank].place.where = rank == 1 ? "in its own code" : "in MPI_Recv";
    sights[rank].is_in_mpi = rank != 1;
    sights[rank].is_awaited = rank == 1;
  }
  found.deaths = find_deaths(sights, found.integrity, false);
  return verdict(found);
}

TEST(Deaths, ACrashOutweighsWhatItDidToTheOthers) {
  EXPECT_EQ(verdict_on({{0, 15 << 8}, {1, SIGKILL}, {2, SIGSEGV}}),
            "Rank 2 died: it got signal 11 (SIGSEGV) in MPI_Recv.");
  EXPECT_EQ(verdict_on({{0, 15 << 8}, {1, 3 << 8}}), "Rank 1 died: it exited with status 3 in its own code.");
}

TEST(Deaths, WithoutAStatusTheAwaitedRankIsOnlySuspected) {
  EXPECT_EQ(verdict_on({}), "Rank 1 died, or had not come back when the job was killed: it was in its own code.");
}

TEST(Deaths, NoneInAJobThatRunsOrWasInterrupted) {
  EXPECT_THAT(verdict_on({}, true), testing::StartsWith("No deadlock"));
  EXPECT_THAT(verdict_on({{0, SIGINT}, {1, SIGINT}, {2, SIGINT}}), testing::StartsWith("No deadlock"));
}

TEST(Durations, TheMedianIsCloseHoweverTheCallsAreShared) {
  for (unsigned seed = 1; seed <= 200; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<Time> calls(1 + random() % 50);
    Durations whole;
    std::array<Durations, 3> parts;
    for (Time& call : calls) {
      call = Time(random() >> (10 + random() % 54));
      whole.add(call);
      parts.at(random() % 3).add(call);
    }
    (parts[0] += parts[1]) += parts[2];
    std::ranges::sort(calls);
    const auto middle = static_cast<double>(calls[calls.size() / 2].count());
    EXPECT_NEAR(static_cast<double>(whole.median().value_or(Time(-1)).count()), middle, 0.032 * middle) << seed;
    EXPECT_EQ(parts[0].median(), whole.median());
    EXPECT_EQ(parts[0].longest(), calls.back());
  }
  EXPECT_EQ(Durations().median(), std::nullopt);
}

}  // namespace
}  // namespace hpctrace::analysis
