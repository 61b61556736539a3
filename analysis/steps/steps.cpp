#include "analysis/steps/steps.hpp"

#include <fmt/format.h>

#include "analysis/steps/reasons.hpp"
#include "analysis/waits/search.hpp"
#include "analysis/waits/timelines.hpp"
#include "core/support/text.hpp"

namespace hpctrace::analysis {
namespace steps {
namespace {

// What one thread found, for all the others.
struct Loop {
  int rank = -1;  // Negative if it found none.
  Marker marker;
  std::string name;
  SiteId site = unknown_site;
  std::uint64_t count = 0;
  std::vector<OccasionalCall> occasional;

  static auto members(auto& self) {
    return std::tie(self.rank, self.marker, self.name, self.site, self.count, self.occasional);
  }
};

class StepFinder final : public Analysis {
 public:
  explicit StepFinder(Pass& pass)
      : pass_(pass), run_(pass.need<waits::CauseSearch>().run), log_(pass.need<CallLog>()), of_job_(log_.pool) {}

  void finish() override {
    const Loop loop = find_loop();
    if (loop.rank < 0) return;
    for (auto thread = log_.threads.begin(); thread != log_.threads.end();) {
      const int rank = thread->first.rank;
      if (rank != loop.rank) cut_rank(rank, loop.marker);
      thread = log_.threads.lower_bound({rank + 1});
    }
    // Such a rank has a loop of its own, or was killed. The pool still knows its pages, so it is only set aside.
    for (auto rank = by_rank_.begin(); rank != by_rank_.end();) {
      const auto next = std::next(rank);
      if (rank->second.size() != loop.count) set_aside_.insert(by_rank_.extract(rank));
      rank = next;
    }
    join_ranks(loop.count);

    std::vector<Question> questions;
    std::optional<MainLoop>& result = pass_.result<Steps>().main_loop;
    if (pass_.workers.is_root()) {
      result.emplace();
      std::tie(result->marker, result->site, result->is_region) = std::tie(loop.name, loop.site, loop.marker.is_region);
      questions = measure(of_job_, loop.occasional, *result);
      result->setup = std::max(result->begin - run_.begin, Time{});
      result->teardown = std::max(run_.end - result->end, Time{});
    }
    find_reasons(pass_, questions, of_job_, by_rank_);
  }

 private:
  [[nodiscard]] bool has_ended(int rank) const { return !pass_.overview.integrity.unfinished_ranks.contains(rank); }

  // Those that may run the main loop, the likeliest first. A worker does so inside a `single`.
  [[nodiscard]] std::vector<const ThreadLog*> threads_of(int rank) const {
    std::array<const ThreadLog*, 2> busiest{};
    for (auto entry = log_.threads.lower_bound({rank}); entry != log_.threads.end() && entry->first.rank == rank;
         ++entry) {
      const waits::Timeline* timeline = run_.find(entry->first);
      const ThreadLog*& best = busiest.at(entry->second.is_worker ? 1 : 0);
      if (timeline == nullptr || timeline->is_helper) continue;
      if (best == nullptr || entry->second.calls.size() > best->calls.size()) best = &entry->second;
    }
    std::vector<const ThreadLog*> threads(busiest.begin(), busiest.end());
    std::erase(threads, nullptr);
    return threads;
  }

  // Returns the thread that has the marker, or null.
  const ThreadLog* cut_rank(int rank, const Marker& marker) {
    Intervals& steps = by_rank_.try_emplace(rank, log_.pool).first->second;
    for (const ThreadLog* thread : threads_of(rank)) {
      find_bounds(*thread, marker, pass_.work.trace.catalog(), {run_.begin, run_.end}, has_ended(rank), steps);
      if (steps.size() > 0) return thread;
    }
    return nullptr;
  }

  Loop loop_on(int rank, bool by_name) {
    for (const ThreadLog* thread : threads_of(rank)) {
      const auto marker = by_name ? named_marker(*thread, pass_.selection.step)
                                  : find_marker(*thread, run_.end - run_.begin, has_ended(rank));
      if (!marker) continue;
      const ThreadLog& marked = *cut_rank(rank, *marker);
      const Callee& callee = *std::ranges::find(marked.callees, marker->key, &Callee::key);
      const Intervals& steps = by_rank_.at(rank);
      return {rank, *marker, callee.name, callee.site, steps.size(), occasional_calls(marked, steps)};
    }
    return {};
  }

  // The first rank may only hand out work or write results, so the last is asked too.
  Loop find_loop() {
    std::set<int> ranks = pass_.overview.integrity.ranks;
    for (const int rank : pass_.overview.integrity.left_out_ranks) ranks.erase(rank);
    if (ranks.empty()) return {};
    for (const bool by_name : {true, false}) {
      for (const int rank : std::set{*ranks.begin(), *ranks.rbegin()}) {
        const std::size_t owner = pass_.work.partition.owner(rank);
        Loop loop = pass_.workers.broadcast(owner == pass_.workers.index() ? loop_on(rank, by_name) : Loop{}, owner);
        if (loop.rank >= 0) return loop;
      }
      if (!pass_.selection.step.empty()) {
        throw Error(
            fmt::format("neither the first rank nor the last enters a region called '{}'. 'hpctrace report "
                        "--all' lists the regions.",
                        printable(pass_.selection.step)));
      }
    }
    return {};
  }

  // The job has begun or ended a step once its last rank has.
  void join_ranks(std::uint64_t count) {
    constexpr std::uint64_t at_once = 1 << 14;
    const auto take_later = [](Interval& step, Interval other) {
      step = {std::max(step.begin, other.begin), std::max(step.end, other.end)};
    };
    for (std::uint64_t first = 0; first < count; first += at_once) {
      std::vector<Interval> steps(std::min(at_once, count - first), {Time::min(), Time::min()});
      for (const auto& [rank, own] : by_rank_) {
        for (std::size_t i = 0; i < steps.size(); ++i) take_later(steps[i], own[first + i]);
      }
      auto by_worker = pass_.workers.gather(std::move(steps));
      for (std::size_t i = 0; !by_worker.empty() && i < by_worker.front().size(); ++i) {
        Interval step = by_worker.front()[i];
        for (const std::vector<Interval>& other : by_worker) take_later(step, other[i]);
        of_job_.push_back(step);
      }
    }
  }

  Pass& pass_;
  const waits::Run& run_;
  CallLog& log_;
  std::map<int, Intervals> by_rank_;
  std::map<int, Intervals> set_aside_;
  Intervals of_job_;  // On the root.
};

}  // namespace
}  // namespace steps

void analyse(Pass& pass, Steps& result) {
  result.has_looked_for_loop = pass.selection.step != Selection::no_steps;
  if (result.has_looked_for_loop) pass.need<steps::StepFinder>();
}

}  // namespace hpctrace::analysis
