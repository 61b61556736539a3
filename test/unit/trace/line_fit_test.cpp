#include "trace/clocks/line_fit.hpp"

#include <gtest/gtest.h>

#include <random>

namespace hpctrace::clocks {
namespace {

TEST(LineFit, TheTruthLiesWithinTheUncertainty) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  for (int round = 0; round < 200; ++round) {
    const Line truth{10 * unit(random) - 5, 4e-4 * unit(random) - 2e-4};
    const auto latency = [&] { return 1e-6 + 1e-4 * unit(random); };
    std::vector<Point> floors;
    std::vector<Point> ceilings;
    for (int time = 0; time < 100; ++time) {
      floors.push_back({1.0 * time, truth.at(time) - latency()});
      ceilings.push_back({time + 0.5, truth.at(time + 0.5) + latency()});
    }
    const std::vector<Point> all_ceilings = ceilings;
    keep_lower_hull(ceilings);
    const Fit fit = fit_between(floors, ceilings).value();
    EXPECT_LT(fit.uncertainty, 1e-4);
    for (const double time : {0, 99}) EXPECT_NEAR(fit.line.at(time), truth.at(time), fit.uncertainty);
    for (const Point& ceiling : all_ceilings) EXPECT_LT(fit.line.at(ceiling.time), ceiling.value);
    for (const Point& floor : floors) EXPECT_GT(fit.line.at(floor.time), floor.value);
  }
}

TEST(LineFit, OneExchangeGivesAnOffsetAndNoDrift) {
  const Fit fit = fit_between({{5, 2.0 - 1e-5}}, {{5.001, 2.0 + 1e-5}}).value();
  EXPECT_NEAR(fit.line.offset, 2, 1e-9);
  EXPECT_EQ(fit.line.drift, 0);
}

TEST(LineFit, OneWayTrafficGivesNothing) { EXPECT_FALSE(fit_between({{1, 2}, {3, 2}}, {})); }

}  // namespace
}  // namespace hpctrace::clocks
