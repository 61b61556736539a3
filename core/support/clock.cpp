#include "core/support/clock.hpp"

#include <limits>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace {

ClockSample sample_clock(ClockKind kind) noexcept {
  // The tightest of three tries, in case one is preempted.
  ClockSample best{};
  auto least = std::numeric_limits<std::uint64_t>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Ticks before = read_ticks(kind);
    const std::int64_t monotonic = read_nanoseconds(CLOCK_MONOTONIC);
    const std::uint64_t width = read_ticks(kind) - before;
    if (width >= least) continue;
    least = width;
    best = {.ticks = before + width / 2, .monotonic = monotonic};
  }
  return best;
}

ClockKind best_clock() {
  const auto source = read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
  return source && trim(*source) == "tsc" ? ClockKind::cycle_counter : ClockKind::monotonic;
}

const char* describe(ClockKind kind) {
  return kind == ClockKind::cycle_counter ? "cycle counter (TSC)" : "CLOCK_MONOTONIC";
}

}  // namespace hpctrace
