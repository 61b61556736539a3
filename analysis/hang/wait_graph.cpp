#include "analysis/hang/wait_graph.hpp"

#include <algorithm>
#include <deque>

namespace hpctrace::analysis {
namespace {

using Edges = std::map<int, std::set<int>>;

// Starts from "all that wait are stuck", and frees whoever depends on something that can move.
class Progress {
 public:
  Progress(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended) : waits_(waits), stuck_ranks_(ended) {
    for (const auto& [id, wait] : waits) {
      stuck_threads_.insert(id);
      if (wait.kind != Wait::Kind::none && wait.kind != Wait::Kind::for_workers) stuck_ranks_.insert(id.rank);
    }
    while (std::erase_if(stuck_threads_, [this](ThreadId id) { return release(id); }) > 0) {
    }
  }

  [[nodiscard]] Edges edges() const {
    Edges edges;
    for (const ThreadId id : stuck_threads_) {
      const Wait& wait = waits_.at(id);
      if (wait.kind == Wait::Kind::for_lock && waits_for_locks_only(id.rank)) edges[id.rank].insert(id.rank);
      for (const std::vector<int>& need : wait.needs) {
        if (!can_be_met(need)) edges[id.rank].insert(need.begin(), need.end());
      }
    }
    return edges;
  }

 private:
  [[nodiscard]] bool can_be_met(const std::vector<int>& need) const {
    return std::ranges::any_of(need, [this](int rank) { return !stuck_ranks_.contains(rank); });
  }

  [[nodiscard]] bool waits_for_locks_only(int rank) const {
    return std::none_of(stuck_threads_.lower_bound({rank, 0}), stuck_threads_.upper_bound({rank, UINT32_MAX}),
                        [this](ThreadId id) { return !waits_.at(id).needs.empty(); });
  }

  [[nodiscard]] bool can_move(ThreadId id) const {
    const Wait& wait = waits_.at(id);
    const auto met = [this](const std::vector<int>& need) { return can_be_met(need); };
    switch (wait.kind) {
      case Wait::Kind::for_workers: return !stuck_ranks_.contains(id.rank);
      case Wait::Kind::for_lock: return !stuck_threads_.contains({id.rank, wait.lock_holder});
      case Wait::Kind::for_all: return std::ranges::all_of(wait.needs, met);
      case Wait::Kind::for_any: return wait.needs.empty() || std::ranges::any_of(wait.needs, met);
      default: return true;
    }
  }

  bool release(ThreadId id) {
    if (!can_move(id)) return false;
    stuck_ranks_.erase(id.rank);
    return true;
  }

  const std::map<ThreadId, Wait>& waits_;
  std::set<ThreadId> stuck_threads_;
  std::set<int> stuck_ranks_;
};

// The shortest, beginning with `start`; empty if there is none.
std::vector<int> cycle_through(int start, const Edges& edges) {
  std::map<int, int> reached_from;
  for (std::deque<int> queue{start}; !queue.empty(); queue.pop_front()) {
    const auto next = edges.find(queue.front());
    if (next == edges.end()) continue;
    if (next->second.contains(start)) {
      std::vector<int> cycle{queue.front()};
      while (cycle.back() != start) cycle.push_back(reached_from.at(cycle.back()));
      std::ranges::reverse(cycle);
      return cycle;
    }
    for (const int rank : next->second) {
      if (reached_from.emplace(rank, queue.front()).second) queue.push_back(rank);
    }
  }
  return {};
}

}  // namespace

Deadlock find_deadlock(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended) {
  const Edges edges = Progress(waits, ended).edges();
  Deadlock deadlock;
  for (const auto& [rank, awaited] : edges) {
    if (deadlock.ranks.contains(rank)) continue;
    const std::vector<int> cycle = cycle_through(rank, edges);
    deadlock.ranks.insert(cycle.begin(), cycle.end());
    if (deadlock.cycle.empty()) deadlock.cycle = cycle;
  }
  return deadlock;
}

}  // namespace hpctrace::analysis
