// Nodes with wrong clocks exchange messages, and the corrections must undo what the test did to each.
#include <gtest/gtest.h>

#include <random>

#include "trace/clocks/solver.hpp"
#include "trace/raw/node_clock.hpp"

namespace hpctrace::clocks {
namespace {

using namespace std::chrono_literals;
using trace::NodeTiming;
using trace::Time;

class Clocks : public testing::Test {
 protected:
  static constexpr int nodes = 6;

  Clocks() {
    std::uniform_real_distribution<double> unit(0, 1);
    while (errors.size() < nodes) errors.push_back({5 * unit(random), 2e-4 * unit(random) - 1e-4});
  }

  static std::map<int, std::size_t> one_rank_each() {
    std::map<int, std::size_t> node_of_rank;
    for (int rank = 0; rank < nodes; ++rank) node_of_rank[rank] = rank;
    return node_of_rank;
  }
  [[nodiscard]] double shown(int node, double time) const { return time + errors.at(node).at(time); }

  void message(int from, int to, double time, bool is_ordered = true) {
    const auto stamp = [](double seconds) { return Time(static_cast<std::int64_t>(seconds * 1e9)); };
    trace::Operation send;
    trace::Operation receive;
    send.rank = from;
    send.posted.enter = stamp(shown(from, time));
    receive.rank = to;
    receive.completed.exit = stamp(shown(to, time + std::uniform_real_distribution(2e-6, 200e-6)(random)));
    causality.on_message(send, receive, is_ordered);
  }
  std::vector<NodeTiming> solved() { return solve(causality.delays(), std::vector<NodeTiming>(nodes)); }

  std::mt19937 random{3};
  std::vector<Line> errors{{}};
  Causality causality{one_rank_each()};
};

TEST_F(Clocks, OffsetAndDriftAreFoundAlongAChainOfNodes) {
  for (int step = 0; step < 400; ++step) {
    for (int node = 0; node + 1 < nodes; ++node) {
      message(node, node + 1, step * 0.25);
      message(node + 1, node, step * 0.25 + 0.1);
    }
  }
  const std::vector<NodeTiming> found = solved();
  EXPECT_EQ(found[0].source, NodeTiming::reference);
  for (int node = 1; node < nodes; ++node) {
    EXPECT_EQ(found[node].source, NodeTiming::traffic);
    EXPECT_LT(found[node].uncertainty, 100e-6);
    for (const double time : {0, 50, 99}) {
      const double corrected = shown(node, time) + Line{found[node].offset, found[node].drift}.at(shown(node, time));
      EXPECT_NEAR(corrected, time, found[node].uncertainty) << "node " << node;
    }
  }
}

TEST_F(Clocks, WithoutOrderedTrafficBothWaysANodeKeepsItsWallClock) {
  message(0, 1, 1);
  message(0, 2, 1);
  message(2, 0, 2, false);
  const std::vector<NodeTiming> found = solved();
  for (int node = 1; node < nodes; ++node) {
    EXPECT_EQ(found[node].source, NodeTiming::wall_clock);
    EXPECT_EQ(found[node].offset, 0);
  }
}

TEST(NodeClock, TicksFollowTheSamplesAndThenTheCorrection) {
  // Two ticks to a nanosecond.
  raw::NodeClock clock({Ticks{1000}, 0}, {Ticks{1000 + 20'000'000'000}, 10'000'000'000}, 2s);
  const Ticks later{1000 + 6'000'000'000};
  EXPECT_EQ(clock.time(later), 5s);
  EXPECT_EQ(clock.time(Ticks{1}), 2s);
  clock.correct(-1, 1e-4);
  EXPECT_NEAR(trace::to_seconds(clock.time(later)), 5 - 1 + 5e-4, 2e-9);
}

}  // namespace
}  // namespace hpctrace::clocks
