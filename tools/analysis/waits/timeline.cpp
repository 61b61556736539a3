#include "tools/analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

std::size_t Timeline::count_before(Time time) const {
  // The answer lies in [low, high]. Widen that around the last answer, then halve it.
  std::size_t low = last_count_;
  std::size_t high = last_count_;
  for (std::size_t step = 1; low > 0 && segments[low - 1].begin >= time; step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  for (std::size_t step = 1; high < segments.size() && segments[high].begin < time; step *= 2) {
    low = high + 1;
    high = std::min(high + step, segments.size());
  }
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (segments[middle].begin < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return last_count_ = low;
}

void Timeline::add_stall(std::size_t segment, WaitKind kind, Moment release) {
  const Segment stalled = segments[segment];
  if (release.timeline == id || release.time < stalled.begin) return;
  Stall added{.end = std::min(release.time, end_of(segment)), .partner = release.timeline, .kind = kind};
  const auto append = [&] {
    stalls.push_back(added);
    return static_cast<StallId>(stalls.size());
  };
  if (stalled.stall == no_stall) {
    const StallId first = append();
    segments.edit(segment).stall = first;
    return;
  }

  // Waiting for a receiver counts only for the time that no other stall explains.
  const Stall last = stalls[stalled.stall - 1];
  const bool is_weak = kind == WaitKind::late_receiver;
  const bool is_last_weak = last.kind == WaitKind::late_receiver;
  if (added.end > last.end && is_weak && !is_last_weak) {
    added.earlier = stalled.stall;
    const StallId second = append();
    segments.edit(segment).stall = second;
  } else if (added.end > last.end || (added.end == last.end && !is_weak)) {
    if (is_weak) added.earlier = last.earlier;
    stalls.edit(stalled.stall - 1) = added;
  } else if (is_last_weak && !is_weak && last.earlier == no_stall) {
    const StallId first = append();
    stalls.edit(stalled.stall - 1).earlier = first;
  } else if (is_last_weak && !is_weak && added.end > stalls[last.earlier - 1].end) {
    stalls.edit(last.earlier - 1) = added;
  }
}

}  // namespace hpctrace::analysis::waits
