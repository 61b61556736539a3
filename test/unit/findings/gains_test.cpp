// Every value here is worked out from the definitions in docs/findings.md. Times are milliseconds.
#include <random>

#include "test/support/matchers.hpp"
#include "test/unit/analysis/synthetic_trace.hpp"

namespace hpctrace::test {
namespace {

using analysis::Finding;
using analysis::Report;
using Kind = Finding::Kind;

double in_ms(trace::Time time) { return 1e3 * trace::to_seconds(time); }
double gain_of(const Finding& finding) { return in_ms(finding.gain.value()); }

Report report_of(SyntheticTrace& trace, const analysis::Tuning& tuning = {.threads = 1}) {
  trace::Alone alone;
  return analysis::make_report(trace, alone, {}, tuning);
}

// Also with the work shared, which must change nothing.
Report checked_report(SyntheticTrace& trace, std::size_t round = 17) {
  Report whole = report_of(trace);
  const Report shared = report_of(trace, {.threads = 3, .round = round, .threads_per_home = 1});
  const auto all_of = [](const Report& report) {
    std::vector<std::pair<std::string, std::optional<trace::Time>>> all;
    for (const Finding& finding : report.findings) all.emplace_back(finding.text, finding.gain);
    return all;
  };
  EXPECT_EQ(all_of(shared), all_of(whole));
  return whole;
}

// Ranks with a clock each, whose calls take 1 and wait as MPI would.
class Ranks {
 public:
  explicit Ranks(int size) : trace(size, 1), now_(size, 0) {}

  void work(const std::vector<int>& times) { std::ranges::transform(now_, times, now_.begin(), std::plus{}); }
  void work(int rank, int time) { now_[rank] += time; }
  void barrier(int line) {
    const int end = length() + 1;
    for (int rank = 0; rank < size(); ++rank)
      trace.on(rank).call(std::exchange(now_[rank], end), end, "Barrier", {}, line);
  }
  void message(int from, int to, int line) {
    const int sent = now_[from]++;
    const int end = std::max(sent, now_[to]) + 1;
    trace.on(from).send(sent, sent + 1, to, line);
    trace.on(to).receive(std::exchange(now_[to], end), end, from, line + 1);
  }
  void broadcast(int root, int line) {
    const int sent = now_[root];
    for (int rank = 0; rank < size(); ++rank) {
      const int end = std::max(sent, now_[rank]) + 1;
      trace.on(rank).call(std::exchange(now_[rank], end), end, "Bcast", {{"root", root}}, line);
    }
  }
  // Of two threads, with this much work each.
  void region(int rank, int first, int second, int line) {
    const int begin = now_[rank];
    const int end = now_[rank] += std::max(first, second);
    trace.on(rank).fork(begin, ++regions_, 2, line);
    trace.on(rank, 1).join_team(begin, regions_, 1, 2, line).end_team(begin + second, end, regions_);
    trace.on(rank).end_team(begin + first, end, regions_);
  }
  [[nodiscard]] int size() const { return static_cast<int>(now_.size()); }
  [[nodiscard]] int length() const { return std::ranges::max(now_); }

  SyntheticTrace trace;

 private:
  std::vector<int> now_;
  int regions_ = 0;
};

TEST(Gain, EndsWhereTheNextRankIsLatest) {
  Ranks job(3);
  for (int step = 0; step < 4; ++step) {
    job.work({10, step % 2 == 0 ? 20 : 5, 90});
    job.work(0, step % 2 == 0 ? 0 : 15);
    job.barrier(1);
  }
  const Report report = checked_report(job.trace);
  const Finding& first = report.findings.at(0);
  EXPECT_EQ(first.kind, Kind::imbalance);
  EXPECT_THAT(first.ranks, ElementsAre(2));
  EXPECT_NEAR(gain_of(first), 2 * 70 + 2 * 65, 1e-6);
  // Shared, each step takes the mean of 40.
  EXPECT_THAT(first.text,
              AllOf(HasSubstr("summed over ranks"), HasSubstr("about 270 ms of 360 ms; sharing it evenly, 200 ms")));
  EXPECT_EQ(in_ms(report.loss), 4 * 150 + 4 * 3);
  EXPECT_EQ(in_ms(report.covered), 4 * 150);
}

TEST(Gain, EndsAtAMessageThatCameInTime) {
  Ranks job(2);
  job.barrier(1);
  job.work({30, 200});
  job.message(0, 1, 2);
  job.work(1, 40);
  job.message(1, 0, 4);
  job.barrier(6);
  const Finding first = checked_report(job.trace).findings.at(0);
  EXPECT_THAT(first.text,
              StartsWith("The code between MPI_Barrier at a.c:1 and MPI_Recv at a.c:3 (f) takes longer on rank 1"));
  EXPECT_EQ(first.places.at(0).after, 1U);
  EXPECT_NEAR(gain_of(first), 170, 1e-6);
}

TEST(Gain, OfRanksThatAreLateInTurnIsThatOfSharing) {
  Ranks job(3);
  for (int step = 0; step < 6; ++step) {
    job.work({10, 10, 10});
    job.work(step % 3, 60);
    job.barrier(1);
  }
  const Finding first = checked_report(job.trace).findings.at(0);
  EXPECT_THAT(first.text, HasSubstr("one rank after another"));
  EXPECT_NEAR(gain_of(first), 6 * 40, 1e-6);
}

TEST(Gain, OfSerialCodeIsAmdahls) {
  Ranks job(1);
  job.region(0, 10, 10, 1);
  job.work(0, 80);
  job.region(0, 10, 10, 2);
  const Finding first = checked_report(job.trace).findings.at(0);
  EXPECT_EQ(first.kind, Kind::serial);
  EXPECT_NEAR(gain_of(first), 40, 1e-6);
}

TEST(Gain, OfASlowThreadReachesOtherRanks) {
  Ranks job(2);
  for (int step = 0; step < 3; ++step) {
    job.region(0, 10, 10, 1);
    job.region(1, 10, 70, 1);
    job.barrier(2);
  }
  const Finding first = checked_report(job.trace).findings.at(0);
  EXPECT_THAT(first.text, AllOf(HasSubstr("thread 1 of rank 1"), HasSubstr("sharing it evenly, 90 ms")));
  EXPECT_NEAR(gain_of(first), 3 * 60, 1e-6);
}

// The delay lies before a call of its own.
void write_random_job(Ranks& job, unsigned seed, int delay) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const int late = below(job.size());
  for (int step = 0; step < 60; ++step) {
    if (step % 15 == 7) {
      job.barrier(1);
      job.work(late, delay);
      job.message(late, (late + 1) % job.size(), 50);
    }
    for (int rank = 0; rank < job.size(); ++rank) job.work(rank, below(12));
    const int from = below(job.size());
    if (const int kind = below(6); kind == 0) {
      job.barrier(1);
    } else if (kind == 1) {
      job.broadcast(from, 2);
    } else {
      job.message(from, (from + 1 + below(job.size() - 1)) % job.size(), 3);
    }
  }
  job.barrier(1);
}

TEST(Gain, IsWhatRandomJobsGainWithoutTheirDelay) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Ranks slow(2 + static_cast<int>(seed % 4));
    Ranks quick(slow.size());
    write_random_job(slow, seed, 300);
    write_random_job(quick, seed, 0);
    const Finding first = checked_report(slow.trace).findings.at(0);
    EXPECT_EQ(first.site, 50U);
    const int gain = slow.length() - quick.length();
    // Small causes on the same rank join the finding, and are removed with it.
    EXPECT_NEAR(gain_of(first), gain, first.places.size() == 1 ? 1e-6 : 0.1 * gain);
  }
}

TEST(Gain, OfALongRunComesFromASample) {
  const auto gain_with = [](int steady, int once) {
    Ranks job(2);
    for (int step = 0; step < 26'000; ++step) {
      job.work({3, 3 + steady + (step == 1000 ? once : 0)});
      job.barrier(1);
    }
    const Report report = steady > 0 ? checked_report(job.trace, 5000) : report_of(job.trace);
    const auto found = std::ranges::find(report.findings, Kind::imbalance, &Finding::kind);
    return found != report.findings.end() ? gain_of(*found) : 0;
  };
  EXPECT_NEAR(gain_with(2, 0), 52'000, 100);
  // The first window cuts through it.
  EXPECT_NEAR(gain_with(0, 6000), 6000, 100);
}

TEST(Grouping, SlowRanksConstructsAreOneProblem) {
  Ranks job(3);
  for (int step = 0; step < 3; ++step) {
    for (int rank = 0; rank < 3; ++rank) {
      for (int line = 1; line <= 5; ++line)
        job.region(rank, rank == 1 ? 20 + line : 10, rank == 1 ? 20 + line : 10, line);
    }
    job.barrier(9);
  }
  const Report report = checked_report(job.trace);
  ASSERT_THAT(report.findings, SizeIs(1));
  const Finding& only = report.findings[0];
  EXPECT_THAT(only.ranks, ElementsAre(1));
  EXPECT_THAT(only.places, SizeIs(5));
  EXPECT_EQ(only.site, 5U);
  EXPECT_NEAR(gain_of(only), 3 * 65, 1e-6);
  EXPECT_THAT(report.coverage, HasSubstr("covers 98%"));
}

TEST(Ranking, GoesByGainAndNotByCost) {
  Ranks job(4);
  // Ranks 0 and 1 are both late here, each for a reason of its own. Fixing either leaves the other.
  job.work({2000, 1900, 0, 0});
  job.message(0, 2, 1);
  job.message(1, 3, 3);
  job.barrier(5);
  job.work({0, 0, 0, 500});
  job.barrier(6);
  const Report report = checked_report(job.trace);
  EXPECT_EQ(report.findings.at(0).site, 6U);
  EXPECT_NEAR(gain_of(report.findings[0]), 500, 1e-6);
  EXPECT_GT(report.findings.at(1).cost, report.findings[0].cost);
}

TEST(Conclusion, BalanceNeedsAWholeTrace) {
  const auto kind_with = [](bool loses_events) {
    Ranks job(2);
    job.work({500, 505});
    job.barrier(1);
    job.work({500, 500});
    if (loses_events) job.trace.on(1).lose(600);
    job.barrier(2);
    return checked_report(job.trace).findings.at(0).kind;
  };
  EXPECT_EQ(kind_with(false), Kind::balanced);
  EXPECT_EQ(kind_with(true), Kind::inconclusive);
}

}  // namespace
}  // namespace hpctrace::test
