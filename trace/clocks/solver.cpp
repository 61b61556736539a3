#include "trace/clocks/solver.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "trace/clocks/offset_bounds.hpp"

namespace hpctrace::clocks {
namespace {

using trace::NodeTiming;

class Solver {
 public:
  Solver(const Delays& delays, std::vector<NodeTiming> nodes)
      : nodes_(std::move(nodes)), placed_(nodes_.size()), anchors_(nodes_.size()), links_(nodes_.size()) {
    for (const auto& [pair, points] : delays) {
      links_[pair.first].push_back({pair.second, true, &points});
      links_[pair.second].push_back({pair.first, false, &points});
    }
  }

  std::vector<NodeTiming> solve() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!placed_[node]) place_all_from(node);
    }
    // Each was fitted to the nodes before it. Now it is fitted to all its neighbours. Where a long chain of nodes
    // closes into a ring, it takes many sweeps to spread out the error that has built up along it.
    constexpr int fewest_sweeps = 8;
    constexpr int most_sweeps = 1000;
    double last_overlap = HUGE_VAL;
    for (int sweep = 1; sweep <= most_sweeps; ++sweep) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        if (nodes_[node].source == NodeTiming::traffic) refit(node);
      }
      if (sweep % fewest_sweeps != 0) continue;
      const double overlap = worst_overlap();
      if (overlap <= 0 || overlap > 0.99 * std::exchange(last_overlap, overlap)) break;
    }
    settle();
    return nodes_;
  }

 private:
  struct Link {
    std::size_t other;
    bool is_cause;
    const std::vector<Point>* delays;
  };

  void place_all_from(std::size_t first) {
    placed_[first] = true;
    anchors_[first] = first;
    nodes_[first].source = first == 0 ? NodeTiming::reference : NodeTiming::wall_clock;
    for (std::deque<std::size_t> queue{first}; !queue.empty(); queue.pop_front()) {
      for (const Link& link : links_[queue.front()]) {
        const auto uncertainty = placed_[link.other] ? std::nullopt : refit(link.other);
        if (!uncertainty) continue;
        placed_[link.other] = true;
        anchors_[link.other] = first;
        nodes_[link.other].source = NodeTiming::traffic;
        nodes_[link.other].uncertainty = *uncertainty + nodes_[queue.front()].uncertainty;
        queue.push_back(link.other);
      }
    }
  }

  [[nodiscard]] Line line_of(std::size_t node) const { return {nodes_[node].offset, nodes_[node].drift}; }

  // Between nodes that are set against each other.
  [[nodiscard]] std::vector<Bound> bounds() const {
    std::vector<Bound> all;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      for (const Link& link : links_[node]) {
        if (!link.is_cause || anchors_[node] != anchors_[link.other]) continue;
        double slack = HUGE_VAL;
        for (const auto& [cause, delay] : *link.delays)
          slack = std::min(slack, delay + line_of(link.other).at(cause + delay) - line_of(node).at(cause));
        all.push_back({node, link.other, slack});
      }
    }
    return all;
  }

  // The most by which an effect still comes before its cause.
  [[nodiscard]] double worst_overlap() const {
    double worst = 0;
    for (const Bound& bound : bounds()) worst = std::max(worst, -bound.slack);
    return worst;
  }

  // Removes the overlap that the sweeps left. A node's own fit knows nothing of the error that its neighbours share.
  void settle() {
    constexpr double rounding = 3e-9;  // Of the corrected times.
    std::vector<Bound> tighter = bounds();
    for (Bound& bound : tighter) bound.slack -= rounding;
    if (const auto shifts = shifts_into(tighter, anchors_)) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) nodes_[node].offset += (*shifts)[node];
    }
    if (const auto room = room_within(bounds(), anchors_)) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        if (std::isfinite((*room)[node])) nodes_[node].uncertainty = std::max(nodes_[node].uncertainty, (*room)[node]);
      }
    }
  }

  // Against the nodes that are placed. Returns the uncertainty, or nothing if traffic with them is not two-way.
  std::optional<double> refit(std::size_t node) {
    std::vector<Point> floors;
    std::vector<Point> ceilings;
    for (const Link& link : links_[node]) {
      if (!placed_[link.other]) continue;
      const Line other = line_of(link.other);
      for (const auto& [cause, delay] : *link.delays) {
        if (link.is_cause)
          ceilings.push_back({cause, delay + other.at(cause + delay)});
        else
          floors.push_back({cause + delay, other.at(cause) - delay});
      }
    }
    const auto fit = fit_between(floors, ceilings);
    if (!fit) return std::nullopt;
    nodes_[node].offset = fit->line.offset;
    nodes_[node].drift = fit->line.drift;
    return fit->uncertainty;
  }

  std::vector<NodeTiming> nodes_;
  std::vector<bool> placed_;
  std::vector<std::size_t> anchors_;  // For each, the node from which it was reached.
  std::vector<std::vector<Link>> links_;
};

}  // namespace

std::vector<NodeTiming> solve(const Delays& delays, std::vector<NodeTiming> nodes) {
  return Solver(delays, std::move(nodes)).solve();
}

}  // namespace hpctrace::clocks
