// Turns one node's ticks into trace time, along the line through two clock samples.
#pragma once

#include "core/support/clock.hpp"
#include "trace/model/event.hpp"

namespace hpctrace::raw {

class NodeClock {
 public:
  NodeClock() = default;
  // `time_of_first` is the trace time of the first sample.
  NodeClock(ClockSample first, ClockSample last, trace::Time time_of_first)
      : first_(first.ticks), offset_(time_of_first) {
    const double rate = (static_cast<double>(last.monotonic) - static_cast<double>(first.monotonic)) /
                        static_cast<double>(std::max<std::uint64_t>(last.ticks - first.ticks, 1));
    if (rate > 0 && rate < 1000) scaled_rate_ = static_cast<std::uint64_t>(rate * (1ULL << scale));
  }

  [[nodiscard]] trace::Time span(std::uint64_t ticks) const {
    __extension__ using Wide = unsigned __int128;
    return trace::Time(static_cast<std::int64_t>(std::min(Wide{ticks} * scaled_rate_ >> scale, Wide{longest.count()})));
  }
  [[nodiscard]] trace::Time time(Ticks ticks) const { return offset_ + span(std::max(ticks, first_) - first_); }

  // Adds `offset`, and `drift` for each second since the trace's origin.
  void correct(double offset, double drift) {
    const double shift = std::clamp(offset + drift * trace::to_seconds(offset_), -trace::to_seconds(longest),
                                    trace::to_seconds(longest));
    offset_ += std::chrono::round<trace::Time>(std::chrono::duration<double>(shift));
    scaled_rate_ = static_cast<std::uint64_t>(static_cast<double>(scaled_rate_) * (1 + drift));
  }
  [[nodiscard]] trace::Time start() const { return offset_; }

  // Keeps sums of times from overflowing, whatever a damaged trace says.
  static constexpr trace::Time longest = std::chrono::years(10);

 private:
  static constexpr unsigned scale = 48;

  Ticks first_{};
  trace::Time offset_{};
  std::uint64_t scaled_rate_ = 1ULL << scale;
};

}  // namespace hpctrace::raw
