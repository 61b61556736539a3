// The waits that end in one window of time, each with the shares of its cost that go to its partner's work and waits.
// One worker, their home, holds those of a run of ranks.
#pragma once

#include <deque>
#include <span>

#include "analysis/waits/timeline.hpp"
#include "trace/workers/partition.hpp"

namespace hpctrace::analysis::waits {

// A wait lies in the window if it ends after `begin`, and by `end`.
struct Window {
  Time begin{};
  Time end{};
};

// A piece of the partner's time, or of a thread's that started it.
struct Share {
  Time begin{};
  Time end{};
  double fraction_so_far = 0;  // Of the cost: with those of the shares before it.
  ThreadId thread;
  ActivityId activity = Activities::unrecorded;
  bool passes_on = false;  // It is a wait, which shares out its part in turn. Otherwise it is to blame.
};

struct WaitNode {
  Time begin{};
  Time end{};
  ThreadId thread;
  ThreadId partner;
  std::uint32_t first_share = 0;
  std::uint32_t shares = 0;
  WaitKind kind{};
  ActivityId activity = Activities::unrecorded;
  // What its comparison found: when the two were last in step, and how much the partner's time exceeds the waiter's.
  Time since{};
  Time excess{};
};

// Each thread's waits lie together, the latest first.
struct Waits {
  std::vector<WaitNode> nodes;
  std::vector<Share> shares;

  static auto members(auto& self) { return std::tie(self.nodes, self.shares); }
};

// Each step of a chain of waits from one home to another takes an exchange. So a small job has few homes.
class Homes {
 public:
  Homes(const trace::Partition& partition, std::size_t workers, std::size_t wanted)
      : partition_(partition),
        group_((workers + std::max<std::size_t>(wanted, 1) - 1) / std::max<std::size_t>(wanted, 1)) {}

  [[nodiscard]] std::size_t of_worker(std::size_t worker) const { return worker - worker % group_; }
  [[nodiscard]] std::size_t of(ThreadId thread) const { return of_worker(partition_.owner(thread.rank)); }

 private:
  const trace::Partition& partition_;
  std::size_t group_;
};

class DelayGraph {
 public:
  // One thread's part of it.
  struct Lane {
    Lifeline lifeline;
    std::size_t number = 0;
    std::span<const WaitNode> nodes{};
    std::optional<WaitNode> next{};  // The first one after this window.
  };

  void add_threads(std::span<const Lifeline> threads) {
    for (const Lifeline& one : threads) index_[one.thread.key()] = &lanes_.emplace_back(Lane{one, lanes_.size()});
  }

  // Ends this window. What it returns is empty, and has room for the next.
  Waits unload();
  // Moves on to an earlier window.
  void load(Window window, Waits waits);

  [[nodiscard]] Window window() const { return window_; }
  [[nodiscard]] const std::vector<WaitNode>& nodes() const { return waits_.nodes; }
  std::span<Share> shares_of(const WaitNode& node) {
    return std::span(waits_.shares).subspan(node.first_share, node.shares);
  }
  // Null for a thread that has another home.
  [[nodiscard]] const Lane* lane(ThreadId thread) const { return index_[thread.key()]; }
  [[nodiscard]] const std::deque<Lane>& lanes() const { return lanes_; }

 private:
  Window window_;
  Waits waits_;
  std::deque<Lane> lanes_;
  mutable NumberMap<Lane*> index_;
};

inline Waits DelayGraph::unload() {
  for (Lane& lane : lanes_) {
    if (!lane.nodes.empty()) lane.next = std::exchange(lane.nodes, {}).back();
  }
  waits_.nodes.clear();
  waits_.shares.clear();
  return std::move(waits_);
}

inline void DelayGraph::load(Window window, Waits waits) {
  window_ = window;
  waits_ = std::move(waits);
  for (auto first = nodes().begin(); first != nodes().end();) {
    const auto last =
        std::find_if(first, nodes().end(), [&](const WaitNode& node) { return node.thread != first->thread; });
    index_[first->thread.key()]->nodes = {first, last};
    first = last;
  }
}

}  // namespace hpctrace::analysis::waits
