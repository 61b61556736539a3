#include "trace/clocks/offset_bounds.hpp"

#include <gmock/gmock.h>

#include <random>

namespace hpctrace::clocks {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::Optional;

TEST(OffsetBounds, ARingWithErrorsIsBroughtWithinThem) {
  constexpr std::size_t nodes = 3000;
  std::mt19937 random(7);
  std::uniform_real_distribution latency(1e-6, 50e-6);
  std::uniform_real_distribution step(-20e-6, 21e-6);
  std::vector<double> errors{0};
  while (errors.size() < nodes) errors.push_back(errors.back() + step(random));
  std::vector<Bound> bounds;
  for (std::size_t node = 0; node < nodes; ++node) {
    for (const std::size_t other : {(node + 1) % nodes, (node + nodes - 1) % nodes})
      bounds.push_back({node, other, latency(random) + errors[other] - errors[node]});
  }
  ASSERT_LT(std::ranges::min(bounds, {}, &Bound::slack).slack, -100e-6);

  const std::vector<std::size_t> anchors(nodes, 0);
  const std::vector<double> shifts = shifts_into(bounds, anchors).value();
  EXPECT_EQ(shifts[0], 0);
  for (Bound& bound : bounds) {
    bound.slack += shifts[bound.effect] - shifts[bound.cause];
    ASSERT_GT(bound.slack, -1e-11);
  }
  const std::vector<double> room = room_within(bounds, anchors).value();
  for (std::size_t node = 0; node < nodes; ++node) ASSERT_LE(std::abs(errors[node] + shifts[node]), room[node]);
}

TEST(OffsetBounds, RoomAddsUpAlongAChain) {
  EXPECT_THAT(room_within({{0, 1, 1}, {1, 0, 2}, {1, 2, 5}, {2, 1, 3}}, {0, 0, 0}),
              Optional(ElementsAre(0, DoubleEq(2), DoubleEq(6))));
}

TEST(OffsetBounds, AContradictionGivesNothing) { EXPECT_FALSE(shifts_into({{0, 1, -2}, {1, 0, 1}}, {0, 0})); }

}  // namespace
}  // namespace hpctrace::clocks
