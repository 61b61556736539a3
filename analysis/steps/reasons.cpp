#include "analysis/steps/reasons.hpp"

#include <cmath>

#include "analysis/functions/origin_sums.hpp"
#include "analysis/waits/timelines.hpp"

namespace hpctrace::analysis::steps {
namespace {

using waits::ActivityId;

// A question as all workers get it.
struct StepSets {
  struct Member {
    std::uint64_t index = 0;
    Interval of_job;
  };
  std::vector<Member> slower;
  std::vector<Member> usual;

  static auto members(auto& self) { return std::tie(self.slower, self.usual); }
};

using Windows = std::vector<Interval>;

Windows windows_of(const std::vector<StepSets::Member>& steps, const Intervals* own) {
  Windows windows;
  for (const StepSets::Member& step : steps) windows.push_back(own != nullptr ? (*own)[step.index] : step.of_job);
  return windows;
}

// The mean time in each activity, apart from waiting and idling.
std::map<ActivityId, Time> busy_times(const waits::Run& run, const waits::Timeline& timeline, const Windows& windows) {
  NumberMap<Time> sums;
  for (const Interval window : windows) {
    for (waits::Rewind piece(run, timeline, window.end); piece->end > window.begin; piece.step()) {
      if (!piece->is_wait) sums[piece->activity] += piece->end - std::max(piece->begin, window.begin);
    }
  }
  std::map<ActivityId, Time> means;
  for (const auto& [activity, time] : sums) {
    const waits::Activities::Entry& entry = run.activities[static_cast<ActivityId>(activity)];
    if (entry.part != waits::Part::idle) means[entry.plain] += time / std::ssize(windows);
  }
  return means;
}

struct Culprit {
  Time excess{};
  ThreadId thread;
  ActivityId activity = waits::Activities::unrecorded;
  Time activity_excess{};
  std::vector<FunctionTime> functions{};
  Time without_core{};
  std::uint64_t samples = 0;

  static auto members(auto& self) {
    return std::tie(self.excess, self.thread, self.activity, self.activity_excess, self.functions, self.without_core,
                    self.samples);
  }
  [[nodiscard]] bool is_worse_than(const Culprit& other) const {
    return excess != other.excess ? excess > other.excess : excess > Time{} && thread < other.thread;
  }
};

Culprit excess_of(ThreadId thread, std::map<ActivityId, Time> slower, const std::map<ActivityId, Time>& usual) {
  for (const auto& [activity, time] : usual) slower[activity] -= time;
  Culprit found{.thread = thread};
  for (const auto& [activity, excess] : slower) {
    found.excess += excess;
    if (excess > found.activity_excess) std::tie(found.activity, found.activity_excess) = std::pair(activity, excess);
  }
  return found;
}

void add_functions(const ThreadLog& log, Stacks& stacks, const Windows& slower, const Windows& usual,
                   Culprit& culprit) {
  struct Sum {
    FunctionSum function;
    Time excess{};
    double variance = 0;  // Of the sampling. Blocked time is measured.
  };
  std::map<FunctionId, Sum> sums;
  const auto add = [&](const Windows& windows, Time::rep sign) {
    const Time::rep divisor = sign * std::ssize(windows);
    for (const Interval window : windows) {
      for (std::size_t at = log.samples_until(window.begin); at < log.samples.size(); ++at) {
        LoggedSample sample = log.samples[at];
        // A sleep is recorded at its end, which may be after the window's.
        sample.blocked = overlap(sample.time - sample.blocked, sample.time, window.begin, window.end);
        if (sample.time > window.end && sample.blocked == Time{}) break;
        culprit.without_core += sample.run_queue / divisor;
        Origin origin = stacks[sample.path].origin;
        if (origin.line == unknown_site) continue;
        origin.is_io = sample.is_io ? 1 : 0;
        Sum& sum = sums[function_of(stacks.catalog.site(origin.line))];
        sum.function.add(origin, (sample.cpu + sample.blocked) / divisor, sample.blocked / divisor);
        sum.excess += (sample.cpu + sample.blocked) / divisor;
        sum.variance += std::pow(to_seconds(sample.cpu / divisor), 2);
        if (sign > 0 && sample.cpu > Time{}) ++culprit.samples;
      }
    }
  };
  add(slower, 1);
  add(usual, -1);
  for (const auto& [id, sum] : sums) {
    // In one step, two samples are enough.
    const double chance = (slower.size() == 1 ? 1.2 : 2) * std::sqrt(sum.variance);
    if (to_seconds(sum.excess) > chance && 20 * sum.excess > culprit.excess - culprit.without_core)
      culprit.functions.push_back(sum.function.result());
  }
  culprit.without_core = std::clamp(culprit.without_core, Time{}, culprit.excess);
}

std::vector<Culprit> own_culprits(Pass& pass, const std::vector<StepSets>& sets,
                                  const std::map<int, Intervals>& by_rank) {
  const waits::Run& run = pass.need<waits::Timelines>().run;
  const auto steps_of = [&](ThreadId thread) {
    const auto found = by_rank.find(thread.rank);
    return found != by_rank.end() ? &found->second : nullptr;
  };
  std::vector<Culprit> culprits(sets.size());
  for (const auto& [thread, timeline] : run.timelines) {
    if (timeline.is_helper) continue;
    std::map<ActivityId, Time> usual;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      // Most questions have the same usual steps.
      if (i == 0 ||
          !std::ranges::equal(sets[i].usual, sets[i - 1].usual, {}, &StepSets::Member::index, &StepSets::Member::index))
        usual = busy_times(run, timeline, windows_of(sets[i].usual, steps_of(thread)));
      Culprit found = excess_of(thread, busy_times(run, timeline, windows_of(sets[i].slower, steps_of(thread))), usual);
      if (found.is_worse_than(culprits[i])) culprits[i] = std::move(found);
    }
  }
  const auto& logs = pass.need<CallLog>().threads;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto log = logs.find(culprits[i].thread);
    if (culprits[i].excess <= Time{} || log == logs.end()) continue;
    add_functions(log->second, pass.need<Samples>().stacks, windows_of(sets[i].slower, steps_of(log->first)),
                  windows_of(sets[i].usual, steps_of(log->first)), culprits[i]);
  }
  return culprits;
}

}  // namespace

void find_reasons(Pass& pass, const std::vector<Question>& questions, const Intervals& of_job,
                  const std::map<int, Intervals>& by_rank) {
  std::vector<StepSets> sets;
  for (const Question& question : questions) {
    StepSets& set = sets.emplace_back();
    for (const std::uint64_t index : question.slower) set.slower.push_back({index, of_job[index]});
    for (const std::uint64_t index : question.usual) set.usual.push_back({index, of_job[index]});
  }
  const auto by_worker = pass.workers.gather(own_culprits(pass, pass.workers.broadcast(sets), by_rank));
  const waits::Activities& activities = pass.need<waits::Timelines>().run.activities;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const Culprit* worst = &by_worker.front()[i];
    for (const std::vector<Culprit>& culprits : by_worker) {
      if (culprits[i].is_worse_than(*worst)) worst = &culprits[i];
    }
    if (worst->excess <= Time{}) continue;
    Breakdown breakdown{.functions = worst->functions, .without_core = worst->without_core, .samples = worst->samples};
    fit_functions(breakdown, worst->excess);
    // On a busy machine, more work brings more waiting for a core with it.
    const Time in_functions = breakdown.functions.empty() ? Time{} : breakdown.functions.front().time;
    breakdown.is_starved = 2 * worst->without_core > worst->excess && 10 * in_functions < worst->excess;
    *questions[i].answer = {worst->thread, activities[worst->activity].activity, worst->activity_excess, breakdown};
  }
}

}  // namespace hpctrace::analysis::steps
