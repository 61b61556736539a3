// How this process is sampled. It is settled before the first sample.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "core/recorder/recorder.hpp"
#include "core/recorder/sample_support.hpp"

namespace hpctrace::sampling {

using std::chrono::nanoseconds;

struct Plan {
  Transport* transport = nullptr;
  ClockKind clock = ClockKind::monotonic;
  double ticks_per_nanosecond = 1;
  nanoseconds first_period{};
  bool slows_down = false;
  std::optional<nanoseconds> timer;  // Its shortest period, where it is used.
  bool uses_task_clock = false;
  std::span<const Counter> counters;

  [[nodiscard]] Ticks now() const noexcept { return read_ticks(clock); }
  [[nodiscard]] std::uint64_t ticks(nanoseconds span) const noexcept {
    return static_cast<std::uint64_t>(static_cast<double>(span.count()) * ticks_per_nanosecond);
  }
};

inline constinit Plan plan;

// Also in a forked child.
inline bool is_paused() noexcept { return gate.paused->load(std::memory_order_relaxed) != 0; }

}  // namespace hpctrace::sampling
