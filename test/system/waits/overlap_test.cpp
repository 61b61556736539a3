// Waiting that no late send or receive explains. Each step of the program has one delay of 0.25 s on rank 1.
#include "test/system/waits/tables.hpp"

namespace hpctrace::test {
namespace {

constexpr double step_delay = 0.25;

std::string late_line(const std::string& step) { return line_with("waits/programs/overlap.c", "late: " + step + "."); }

SUITE_ON_EACH_MPI(Overlap, "overlap");

TEST_P(Overlap, EachDelayIsFoundAtEachSize) {
  for (const int bytes : {8, 1 << 20}) {
    SCOPED_TRACE(bytes);
    const json report = Job("overlap", {.mpi = GetParam(), .arguments = std::to_string(bytes)}).report();
    for (const char* step : {"halo", "persistent", "polling", "reduction", "communicator", "file", "fence", "epoch",
                             "complete", "passive"}) {
      EXPECT_GT(seconds_in(at_line(rows(report["causes"], {{"rank", 1}}), late_line(step))), step_delay / 2)
          << step << report["causes"];
    }
    const auto waited = [&](const char* kind) {
      return seconds_in(rows(report["waits"], {{"kind", kind}, {"rank", 0}}));
    };
    EXPECT_GT(waited("communicator"), step_delay / 2);
    EXPECT_GT(waited("file"), step_delay / 2);
    EXPECT_GT(waited("one_sided"), 2 * step_delay / 2);
    // A small message may leave without its receiver.
    if (bytes > 8) {
      EXPECT_GT(waited("late_progress"), step_delay) << report["waits"];
    }
    EXPECT_NEAR(seconds_in(report["causes"]), seconds_in(report["waits"]), 1e-6);
  }
}

}  // namespace
}  // namespace hpctrace::test
