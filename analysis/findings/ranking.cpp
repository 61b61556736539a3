#include "analysis/findings/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings/cores.hpp"
#include "analysis/findings/ending.hpp"
#include "analysis/findings/own_code.hpp"
#include "analysis/findings/wording.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;
using namespace std::chrono_literals;

constexpr std::size_t most_findings = 5;
// Shares of the run, or of all threads' time.
constexpr double notable = 0.05;
constexpr double worth_a_mention = 0.02;
// The system can hold any thread up for this long, by chance.
constexpr Time jitter = 25ms;

// One thread is late again and again. The more threads there are, the fewer times it takes to show that.
bool is_too_regular_for_chance(const Facts& facts, const Problem& problem, Time gain) {
  const Suspect& top = problem.top();
  const auto blame = top.by_thread.find(top.worst.thread);
  if (blame == top.by_thread.end() || 4 * blame->second < 3 * problem.cost()) return false;
  Facts::Count others;
  for (const waits::Tally& tally : facts.tallies) {
    if (facts.activities[tally.activity].plain == top.id && tally.worst.thread != top.worst.thread)
      others = {others.count + tally.count, others.time + tally.time};
  }
  const Time worst_excess = top.worst.length() - others.mean();
  if (worst_excess <= Time{}) return false;
  const double times = std::round(to_seconds(gain) / to_seconds(worst_excess));
  return std::pow(static_cast<double>(facts.threads), times - 1) >= 1000;
}

bool is_worth_saying(const Facts& facts, const Problem& problem) {
  // One that gains little by itself may still be the next in the way.
  const Time weight = problem.gain() ? std::max(*problem.gain(), problem.estimate / 3) : problem.estimate;
  const double share = to_seconds(weight) / to_seconds(facts.run_time());
  if (problem.kind != Kind::imbalance)
    return share >= (facts.share_of(facts.loss()) < 2 * notable ? notable : worth_a_mention);
  if (problem.is_among_ranks && problem.is_on_all_ranks) return share >= 2 * notable && weight >= jitter;
  if (weight >= jitter) return share >= (weight >= 20 * jitter ? worth_a_mention : notable);
  return share >= 2 * notable && is_too_regular_for_chance(facts, problem, weight);
}

Finding about_the_run(const Facts& facts, Kind kind, std::string text, std::string advice, Time cost) {
  return {
      .kind = kind, .text = std::move(text), .advice = std::move(advice), .cost = cost, .share = facts.share_of(cost)};
}

// Threads that never meet do not wait for each other, however uneven their work is.
std::optional<Finding> on_uneven_work(const Facts& facts) {
  const Diagnosis& diagnosis = facts.diagnosis;
  const double balance = diagnosis.load_balance.value_or(1);
  if (!facts.is_whole || balance <= 0 || facts.share_of(facts.waiting()) >= notable) return std::nullopt;
  const Time spare = std::chrono::round<Time>(diagnosis.parts.work * (1 / balance - 1));
  if (facts.share_of(spare) < 2 * notable || spare < static_cast<Time::rep>(facts.threads) * jitter)
    return std::nullopt;
  const ThreadId busiest =
      std::ranges::max_element(diagnosis.threads, {}, [](auto& one) { return one.parts.work; })->lifetime.thread;
  Finding finding = about_the_run(
      facts, Kind::imbalance,
      fmt::format("Work is uneven, though few waits show: thread {} of rank {} has {:.1f} times the mean.",
                  busiest.thread, busiest.rank, 1 / balance),
      "Share the work at the top of the critical path more evenly.", spare);
  finding.ranks = {busiest.rank};
  return finding;
}

// What there is to say of the run as a whole, if it waits little or nothing else stands out.
std::optional<Finding> on_the_whole(const Facts& facts, const std::vector<Finding>& found) {
  const Time waiting = facts.waiting();
  const bool waits_little = facts.share_of(waiting) < notable;
  const bool has_problem =
      std::ranges::any_of(found, [](const Finding& one) { return one.kind != Kind::hot_function; });
  // Threads that take turns on a core look even.
  if (facts.is_crowded && std::ranges::count(found, Kind::shared_core, &Finding::kind) > 0) return std::nullopt;
  const auto inconclusive = [&](std::string text) {
    return !has_problem ? std::optional(about_the_run(facts, Kind::inconclusive, std::move(text), "", waiting))
                        : std::nullopt;
  };
  if (!facts.is_whole) {
    return inconclusive(waits_little
                            ? "What was recorded shows little waiting, but the trace does not show all of the run."
                            : "No cause of waiting stands out, but the trace does not show all of the run.");
  }
  if (facts.threads == 1)
    return found.empty() ? inconclusive("There is only one thread to look at, and it hardly waits.") : std::nullopt;
  const bool is_even = facts.diagnosis.load_balance >= 1 - 2 * notable &&
                       std::ranges::count(found, Kind::imbalance, &Finding::kind) == 0;
  if (waits_little && is_even) {
    return about_the_run(
        facts, Kind::balanced,
        fmt::format("The run is balanced: waiting takes {:.1f}% of the threads' time.", 100 * facts.share_of(waiting)),
        found.empty() ? "To speed it up, work on the top of the critical path." : "", waiting);
  }
  return inconclusive(fmt::format("Waiting and idling take {}, but no cause stands out{}.", cost_text(facts, waiting),
                                  facts.run_time() < 20 * jitter ? " from chance in so short a run" : ""));
}

std::string coverage_text(const Facts& facts, const Findings& result) {
  const auto explained = std::ranges::count_if(result.findings, [](const Finding& one) { return !one.places.empty(); });
  if (explained == 0) return {};
  return fmt::format("The time lost is {}. {} {:.0f}% of it.", cost_text(facts, result.loss),
                     result.findings.size() == 1 ? "This finding covers" : "These findings cover",
                     100 * to_seconds(result.covered) / to_seconds(result.loss));
}

bool only_sleeps(const Finding& finding) {
  return finding.kind == Kind::hot_function && 2 * finding.breakdown.functions.front().blocked > finding.cost;
}

// A slow step's excess has chance in it. Where the same code made others wait for most of it, the replay knows better.
Finding with_replayed_gain(Finding finding, const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    const std::vector<FunctionTime>& functions = problem.breakdown.functions;
    const SiteId site = functions.empty() ? problem.top().activity.site : functions.front().site;
    if (site == finding.site && finding.gain && problem.gain() && 2 * *problem.gain() > *finding.gain)
      finding.gain = std::min(*finding.gain, *problem.gain());
  }
  return finding;
}

// Findings with the run time by which they are ranked.
class Ranking {
 public:
  explicit Ranking(const Facts& facts) : facts_(facts) {}

  void add(Time weight, Finding finding) { by_weight_.emplace(weight, std::move(finding)); }
  void add(Finding finding) {
    const Time weight = finding.gain.value_or(std::chrono::round<Time>(facts_.run_time() * finding.share));
    add(weight, std::move(finding));
  }

  // `starved` and `held_up_by_io` are the problems that these findings take over.
  void add_sampled(const Problem* starved, std::span<const Problem* const> held_up_by_io) {
    if (auto io = on_file_io(facts_, held_up_by_io)) add(std::move(*io));
    if (auto cores = on_cores(facts_, crowds_in(facts_), starved)) {
      // What else runs on a node is mostly chance. And a function that is to blame will be so on any node.
      Time weight = lacks_cores(facts_) ? *cores->gain : Time(2);
      for (const auto& [gain, other] : by_weight_) {
        if (!other.breakdown.functions.empty() && 4 * gain >= *cores->gain) weight = std::min(weight, gain);
      }
      add(weight, std::move(*cores));
    }
    if (auto memory = on_memory(facts_)) add(Time(1), std::move(*memory));
    if (auto hot = on_hot_function(facts_)) {
      // That a function which makes others wait is asleep is no further news.
      const auto names_it = [&](const auto& entry) {
        const std::vector<FunctionTime>& functions = entry.second.breakdown.functions;
        return !functions.empty() && functions.front().site == hot->site;
      };
      if (only_sleeps(*hot) && std::ranges::any_of(by_weight_, names_it)) return;
      // Making it a tenth faster may gain more than a small problem's fix. A clear fault still comes first.
      const bool has_fault = std::ranges::any_of(by_weight_, [](const auto& entry) {
        return entry.second.kind != Kind::communication && entry.second.kind != Kind::startup;
      });
      const double share = has_fault ? 0 : std::min(hot->share / 10, notable);
      add(std::chrono::round<Time>(facts_.run_time() * share), std::move(*hot));
    }
  }

  // What no table would lead the reader to keeps its place in a full list.
  std::vector<Finding> take(std::size_t most) {
    const auto is_kept = [](const Finding& one) {
      return one.kind == Kind::memory || one.kind == Kind::shared_core ||
             (one.kind == Kind::hot_function && one.share >= worth_a_mention);
    };
    std::vector<Finding> list;
    for (auto& [weight, finding] : by_weight_) list.push_back(std::move(finding));
    while (list.size() > most) list.erase(std::ranges::find_if_not(list.rbegin(), list.rend(), is_kept).base() - 1);
    return list;
  }

 private:
  const Facts& facts_;
  std::multimap<Time, Finding, std::greater<>> by_weight_;
};

// Once, where a place or a function first lacks a name, or a hot function its lines.
void advise_on_symbols(const Facts& facts, std::vector<Finding>& list) {
  for (Finding& finding : list) {
    const std::vector<FunctionTime>& functions = finding.breakdown.functions;
    const SourceLine& site = facts.site(functions.empty() ? finding.site : functions.front().site);
    const std::string advice = site.is_unnamed || finding.kind == Kind::hot_function ? site.symbols_advice() : "";
    if (advice.empty()) continue;
    finding.advice += (finding.advice.empty() ? "" : " ") + advice;
    return;
  }
}

// It follows the findings, but for a function that only sleeps.
void add_the_whole(const Facts& facts, std::vector<Finding>& list) {
  std::optional<Finding> whole = on_the_whole(facts, list);
  if (!whole || list.size() == most_findings) return;
  whole->breakdown = facts.diagnosis.critical_path.breakdown;
  list.insert(!list.empty() && only_sleeps(list.back()) ? list.end() - 1 : list.end(), std::move(*whole));
}

}  // namespace

void rank_findings(const Facts& facts, const std::vector<Problem>& problems, std::vector<Finding> others,
                   Findings& result) {
  result.loss = facts.loss();
  std::vector<Finding>& list = result.findings;
  const auto of_kind = [&](Kind kind) {
    const auto found = std::ranges::find(problems, kind, &Problem::kind);
    return found != problems.end() ? &*found : nullptr;
  };
  if (auto verdict =
          result.whereabouts ? on_ending(facts, *result.whereabouts, of_kind(Kind::stopped)) : std::nullopt) {
    result.covered = verdict->cost;
    list.push_back(std::move(*verdict));
  }
  if (facts.diagnosis.parts.recorded() == Time{} || facts.run_time() == Time{}) return;

  Ranking ranking(facts);
  std::vector<const Problem*> held_up_by_io;
  for (const Problem& problem : problems) {
    if (problem.kind == Kind::stopped || problem.kind == Kind::shared_core || !is_worth_saying(facts, problem))
      continue;
    if (problem.is_in_code() && problem.kind != Kind::lock && 2 * problem.breakdown.io > problem.cost()) {
      held_up_by_io.push_back(&problem);
    } else {
      ranking.add(problem.gain().value_or(problem.estimate), finding_on(facts, problem));
    }
  }
  if (auto uneven = on_uneven_work(facts)) ranking.add(std::move(*uneven));
  if (const Time time = facts.diagnosis.tracer_time; facts.diagnosis.tracer_share >= notable) {
    ranking.add(about_the_run(
        facts, Kind::tracer,
        fmt::format("Recording itself is estimated at {}, which inflates the short calls.", cost_text(facts, time)),
        "Leave out the most frequent events with 'hpctrace run --exclude'.", time));
  }
  for (Finding& other : others) ranking.add(with_replayed_gain(std::move(other), problems));
  ranking.add_sampled(of_kind(Kind::shared_core), held_up_by_io);
  for (Finding& finding : ranking.take(most_findings - list.size())) {
    result.covered += finding.covered;
    list.push_back(std::move(finding));
  }
  if (facts.diagnosis.is_sampled) advise_on_symbols(facts, list);
  add_the_whole(facts, list);
  result.coverage = coverage_text(facts, result);
}

std::vector<Finding> rank_sampled(const Facts& facts) {
  if (facts.diagnosis.parts.recorded() == Time{} || facts.run_time() == Time{}) return {};
  Ranking ranking(facts);
  ranking.add_sampled(nullptr, {});
  std::vector<Finding> list = ranking.take(most_findings);
  advise_on_symbols(facts, list);
  return list;
}

}  // namespace hpctrace::analysis::findings
