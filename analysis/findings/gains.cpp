#include "analysis/findings/gains.hpp"

#include <algorithm>

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;
using replay::Fix;

Time scaled(Time time, double factor) { return std::chrono::round<Time>(time * factor); }

// The last few percent of an imbalance's cost are chance, in places whose work no fix would touch.
std::vector<waits::ActivityId> activities_of(const Problem& problem) {
  std::vector<waits::ActivityId> ids;
  Time left = scaled(problem.cost(), problem.kind == Kind::imbalance ? 0.95 : 1);
  for (const Suspect& suspect : problem.suspects) {
    if (left < Time{}) break;
    ids.push_back(suspect.id);
    left -= suspect.cost();
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

Gains::Gains(const Facts& facts, std::vector<Problem>& problems) : facts_(facts), problems_(problems) {
  for (Problem& problem : problems) problem.estimate = scaled(facts.run_time(), facts.share_of(problem.cost()));
  // A job that died or hangs has no length to shorten.
  const bool is_stuck = std::ranges::any_of(
      problems, [&](const Problem& one) { return one.kind == Kind::stopped && facts.share_of(one.cost()) >= 0.1; });
  const bool has_ended = facts.integrity.unfinished_ranks.empty() || (facts.integrity.is_running && !is_stuck);
  std::size_t kept = 0;
  for (; kept < problems.size() && facts.share_of(problems[kept].cost()) >= 0.01; ++kept) {
    const std::size_t planned = fixes_.size();
    if (has_ended) plan(kept);
    if (fixes_.size() <= replay::most_fixes) continue;
    fixes_.resize(planned);
    trials_.resize(planned);
    break;
  }
  problems.resize(kept);
}

void Gains::plan(std::size_t index) {
  const Problem& problem = problems_[index];
  const Time on_path = on_critical_path(problem);
  const auto add = [&](Fix fix, std::optional<Time> Problem::* gain, Time first_order) {
    fix.activities = activities_of(problem);
    fixes_.push_back(std::move(fix));
    trials_.push_back({index, gain, std::min(first_order, on_path)});
  };
  // Shared out, the loss is gained by all threads. Removed, it is gained by those that waited.
  const auto removed_among = [&](double all, std::size_t culprits) {
    return scaled(problem.estimate, all / std::max(all - static_cast<double>(culprits), 1.0));
  };
  const auto ranks = static_cast<double>(facts_.integrity.ranks.size());
  const double team = facts_.threads_per_rank();

  switch (problem.kind) {
    case Kind::imbalance:
      if (problem.is_among_ranks) {
        add({Fix::Kind::share_among_ranks, {}}, &Problem::shared_gain, problem.estimate);
        // The other ranks then set the pace, so it is the excess alone that counts.
        if (!problem.is_on_all_ranks) {
          add({Fix::Kind::shorten, {}, problem.ranks}, &Problem::removed_gain,
              removed_among(ranks, problem.ranks.size()));
        }
        return;
      }
      // Other ranks wait for all of a late thread's excess, of which its team can take over only so much.
      add({Fix::Kind::share_among_threads, {}}, &Problem::shared_gain,
          scaled(problem.estimate, problem.is_on_all_ranks ? 1 : 1 - 1 / team));
      // Where every rank's loop is uneven, that is its real work, which can only be moved.
      if (!shares_work(problem.top().activity) || !problem.is_on_all_ranks) {
        add({Fix::Kind::trim_among_threads, {}}, &Problem::removed_gain,
            removed_among(static_cast<double>(facts_.threads), problem.ranks.size()));
      }
      return;
    case Kind::serial:
      return add({Fix::Kind::shorten, {}, {}, 1 / team}, &Problem::shared_gain, scaled(on_path, 1 - 1 / team));
    case Kind::device:
      if (facts_.activities[problem.top().id].part != waits::Part::work) return;
      return add({Fix::Kind::shorten, {}, problem.ranks, 0.5}, &Problem::removed_gain, problem.estimate / 2);
    case Kind::lock: return add({Fix::Kind::unlock, {}}, &Problem::removed_gain, problem.estimate);
    case Kind::runtime: {
      // The work in tiny constructs stays.
      add({Fix::Kind::shorten, {}}, &Problem::removed_gain, problem.estimate);
      std::erase_if(fixes_.back().activities,
                    [&](waits::ActivityId id) { return facts_.activities[id].part == waits::Part::work; });
      return;
    }
    case Kind::communication:
    case Kind::io:
      if (!facts_.hides_waits && !problem.is_polling()) add({Fix::Kind::shorten, {}}, &Problem::removed_gain, on_path);
      return;
    default: return;
  }
}

Time Gains::on_critical_path(const Problem& problem) const {
  std::set<std::tuple<Activity::Kind, std::string_view, SiteId>> own;
  for (const Suspect& one : problem.suspects) own.emplace(one.activity.kind, one.activity.name, one.activity.site);
  Time time{};
  for (const CriticalPath::Line& line : facts_.diagnosis.critical_path.lines) {
    if (own.contains({line.activity.kind, line.activity.name, line.activity.site})) time += line.time;
  }
  return time;
}

void Gains::take(const replay::Outcome& outcome) {
  const Time missed = std::chrono::abs(facts_.waiting() - outcome.loss.waiting) +
                      std::chrono::abs(facts_.loss() - facts_.waiting() - outcome.loss.in_calls);
  for (std::size_t fix = 0; fix < trials_.size(); ++fix) {
    const Trial& trial = trials_[fix];
    Problem& problem = problems_[trial.problem];
    // The sample may have passed over this problem's few long instances, or hit just those.
    const bool is_fair = !outcome.is_sample || 6 * missed < problem.cost();
    problem.*trial.gain = is_fair ? outcome.gains[fix] : trial.first_order;
  }
  if (outcome.sees_all_threads) return;
  // A thread that waits for another by other means than MPI and OpenMP seems to work, and to gain nothing.
  for (Problem& problem : problems_) {
    if (problem.gain() && 2 * *problem.gain() < problem.estimate) problem.removed_gain = problem.shared_gain = {};
  }
}

}  // namespace hpctrace::analysis::findings
