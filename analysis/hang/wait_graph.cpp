#include "analysis/hang/wait_graph.hpp"

#include <algorithm>
#include <deque>

namespace hpctrace::analysis {
namespace {

// Of the ranks that cannot move.
struct Stuck {
  std::vector<const Need*> needs;  // Those that cannot be met.
  bool waits_for_itself = false;
};
using StuckRanks = std::map<int, Stuck>;

// Starts from "all that wait are stuck", and frees whoever depends on something that can move.
class Progress {
 public:
  Progress(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended) : waits_(waits), stuck_ranks_(ended) {
    for (const auto& [id, wait] : waits) {
      stuck_threads_.insert(id);
      unchecked_.push_back(id);
      if (wait.kind != Wait::Kind::none && wait.kind != Wait::Kind::for_workers) stuck_ranks_.insert(id.rank);
      for (const NeedPtr& need : wait.needs) needs_[need.get()].waiters.push_back(id);
    }
    for (auto& [need, state] : needs_) {
      state.lacking = need->wants_all ? std::ssize(need->ranks) : 1;
      for (const int rank : need->ranks) {
        if (stuck_ranks_.contains(rank)) {
          needs_of_others_[rank].push_back(&state);
        } else {
          --state.lacking;
        }
      }
    }
    for (; !unchecked_.empty(); unchecked_.pop_front()) {
      if (stuck_threads_.contains(unchecked_.front()) && can_move(unchecked_.front())) release(unchecked_.front());
    }
  }

  [[nodiscard]] StuckRanks stuck() const {
    StuckRanks ranks;
    std::set<int> with_locks;
    for (const ThreadId id : stuck_threads_) {
      const Wait& wait = waits_.at(id);
      if (wait.kind == Wait::Kind::for_lock) with_locks.insert(id.rank);
      for (const NeedPtr& need : wait.needs) {
        if (!stuck_ranks_.contains(id.rank)) break;
        Stuck& rank = ranks[id.rank];
        if (is_met(need)) continue;
        rank.needs.push_back(need.get());
        if (need->ranks.size() == 1 && need->ranks.front() == id.rank) rank.waits_for_itself = true;
      }
    }
    // Where no thread waits for another rank, locks alone are to blame.
    for (const int rank : with_locks) {
      if (!waits_for_ranks(rank)) ranks[rank].waits_for_itself = true;
    }
    return ranks;
  }

 private:
  struct NeedState {
    std::ptrdiff_t lacking = 0;  // How many more of its ranks must be able to move.
    std::vector<ThreadId> waiters;
  };

  [[nodiscard]] bool is_met(const NeedPtr& need) const { return needs_.at(need.get()).lacking <= 0; }
  [[nodiscard]] std::set<ThreadId>::const_iterator first_of(int rank) const {
    return stuck_threads_.lower_bound({rank, 0});
  }
  [[nodiscard]] bool waits_for_ranks(int rank) const {
    return std::any_of(first_of(rank), first_of(rank + 1),
                       [this](ThreadId id) { return !waits_.at(id).needs.empty(); });
  }

  [[nodiscard]] bool can_move(ThreadId id) const {
    const Wait& wait = waits_.at(id);
    const auto met = [this](const NeedPtr& need) { return is_met(need); };
    switch (wait.kind) {
      case Wait::Kind::for_workers: return !stuck_ranks_.contains(id.rank);
      case Wait::Kind::for_lock: return !stuck_threads_.contains({id.rank, wait.lock_holder});
      case Wait::Kind::for_all: return std::ranges::all_of(wait.needs, met);
      case Wait::Kind::for_any: return wait.needs.empty() || std::ranges::any_of(wait.needs, met);
      default: return true;
    }
  }

  void release(ThreadId id) {
    stuck_threads_.erase(id);
    const bool frees_rank = stuck_ranks_.erase(id.rank) != 0;
    std::copy_if(first_of(id.rank), first_of(id.rank + 1), std::back_inserter(unchecked_),
                 [&](ThreadId other) { return frees_rank || waits_.at(other).kind == Wait::Kind::for_lock; });
    if (!frees_rank) return;
    for (NeedState* need : needs_of_others_[id.rank]) {
      if (--need->lacking == 0) unchecked_.insert(unchecked_.end(), need->waiters.begin(), need->waiters.end());
    }
  }

  const std::map<ThreadId, Wait>& waits_;
  std::set<ThreadId> stuck_threads_;
  std::set<int> stuck_ranks_;
  std::map<const Need*, NeedState> needs_;
  std::map<int, std::vector<NeedState*>> needs_of_others_;  // By the rank that is needed.
  std::deque<ThreadId> unchecked_;
};

using Graph = std::vector<std::vector<std::size_t>>;

// Appends the nodes that `start` reaches and that were not yet seen, each after all that it leads to.
void walk(const Graph& graph, std::size_t start, std::vector<bool>& seen, std::vector<std::size_t>& order) {
  if (seen[start]) return;
  seen[start] = true;
  for (std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}}; !path.empty();) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const std::size_t next = graph[node][edge++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

// Kosaraju's strong components, of a graph whose nodes are the ranks and then their needs.
std::set<int> ranks_on_cycles(const StuckRanks& stuck) {
  std::set<int> found;
  std::vector<int> ranks;
  for (const auto& [rank, state] : stuck) {
    ranks.push_back(rank);
    if (state.waits_for_itself) found.insert(rank);
  }
  Graph forward(ranks.size());
  Graph backward(ranks.size());
  const auto link = [&](std::size_t from, std::size_t to) {
    forward[from].push_back(to);
    backward[to].push_back(from);
  };
  std::map<const Need*, std::size_t> nodes;
  for (std::size_t from = 0; from < ranks.size(); ++from) {
    for (const Need* need : stuck.at(ranks[from]).needs) {
      const auto [entry, is_new] = nodes.try_emplace(need, forward.size());
      forward.resize(ranks.size() + nodes.size());
      backward.resize(forward.size());
      link(from, entry->second);
      if (!is_new) continue;
      for (const int rank : need->ranks) {
        if (stuck.contains(rank)) link(entry->second, std::ranges::lower_bound(ranks, rank) - ranks.begin());
      }
    }
  }
  std::vector<std::size_t> order;
  std::vector<bool> seen(forward.size());
  for (std::size_t node = 0; node < forward.size(); ++node) walk(forward, node, seen, order);
  seen.assign(seen.size(), false);
  for (; !order.empty(); order.pop_back()) {
    std::vector<std::size_t> component;
    walk(backward, order.back(), seen, component);
    std::erase_if(component, [&](std::size_t node) { return node >= ranks.size(); });
    if (component.size() < 2) continue;
    for (const std::size_t node : component) found.insert(ranks[node]);
  }
  return found;
}

// The shortest, beginning with `start`, which lies on one.
std::vector<int> cycle_through(int start, const StuckRanks& stuck) {
  if (stuck.at(start).waits_for_itself) return {start};
  std::map<int, int> reached_from{{start, start}};
  std::set<const Need*> followed;
  for (std::deque<int> queue{start}; !queue.empty(); queue.pop_front()) {
    const int from = queue.front();
    for (const Need* need : stuck.at(from).needs) {
      if (from != start && std::ranges::binary_search(need->ranks, start)) {
        std::vector<int> cycle{from};
        while (cycle.back() != start) cycle.push_back(reached_from.at(cycle.back()));
        std::ranges::reverse(cycle);
        return cycle;
      }
      if (!followed.insert(need).second) continue;
      for (const int rank : need->ranks) {
        if (stuck.contains(rank) && reached_from.emplace(rank, from).second) queue.push_back(rank);
      }
    }
  }
  return {};
}

}  // namespace

Deadlock find_deadlock(const std::map<ThreadId, Wait>& waits, const std::set<int>& ended) {
  const StuckRanks stuck = Progress(waits, ended).stuck();
  Deadlock deadlock{ranks_on_cycles(stuck), {}};
  if (!deadlock.ranks.empty()) deadlock.cycle = cycle_through(*deadlock.ranks.begin(), stuck);
  return deadlock;
}

}  // namespace hpctrace::analysis
