// Events carry cycle-counter ticks. Samples of both clocks turn them into nanoseconds after the run.
#pragma once

#include <cstdint>
#include <ctime>

#if defined(__x86_64__)
#include <x86intrin.h>
#endif

namespace hpctrace {

enum class Ticks : std::uint64_t {};
constexpr std::uint64_t count(Ticks ticks) { return static_cast<std::uint64_t>(ticks); }
constexpr std::uint64_t operator-(Ticks later, Ticks earlier) { return count(later) - count(earlier); }
constexpr Ticks operator+(Ticks ticks, std::uint64_t more) { return Ticks{count(ticks) + more}; }

// `none` always reads 0, for events that get their time elsewhere.
enum class ClockKind : std::uint8_t { cycle_counter, monotonic, none };

inline std::int64_t read_nanoseconds(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline Ticks read_ticks(ClockKind kind) noexcept {
#if defined(__x86_64__)
  if (kind == ClockKind::cycle_counter) [[likely]]
    return Ticks{__rdtsc()};
#endif
  if (kind == ClockKind::none) return {};
  return Ticks{static_cast<std::uint64_t>(read_nanoseconds(CLOCK_MONOTONIC))};
}

// One instant on both clocks.
struct ClockSample {
  Ticks ticks;
  std::int64_t monotonic;
};

ClockSample sample_clock(ClockKind kind) noexcept;

// The cycle counter where the kernel itself trusts it across cores.
ClockKind best_clock();
const char* describe(ClockKind kind);

}  // namespace hpctrace
