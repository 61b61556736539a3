#include "analysis/waits/timeline.hpp"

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

StallId Timeline::append(const Stall& stall) {
  stalls.push_back(stall);
  return static_cast<StallId>(stalls.size());
}

void Timeline::add_stall(std::size_t segment, WaitKind kind, Moment release) {
  const Segment waiting = segments[segment];
  if (release.thread == thread || release.time < waiting.begin) return;
  Stall added{.end = std::min(release.time, end_of(segment)), .partner = release.thread, .kind = kind};
  if (waiting.stall == no_stall) {
    stalled += added.end - waiting.begin;
    const StallId first = append(added);
    segments.edit(segment).stall = first;
    return;
  }

  // Waiting for a receiver counts only for the time that no other stall explains.
  const auto is_weak = [](const Stall& stall) { return stall.kind == WaitKind::late_receiver; };
  const auto beats = [&](const Stall& other) {
    return std::tuple(added.end, !is_weak(added), added.partner, added.kind) >
           std::tuple(other.end, !is_weak(other), other.partner, other.kind);
  };
  const Stall last = stalls[waiting.stall - 1];
  if (beats(last)) {
    stalled += added.end - last.end;
    if (is_weak(added) && !is_weak(last)) {
      added.earlier = waiting.stall;
      const StallId second = append(added);
      segments.edit(segment).stall = second;
      return;
    }
    if (is_weak(added)) added.earlier = last.earlier;
    stalls.edit(waiting.stall - 1) = added;
  } else if (is_weak(last) && !is_weak(added) && last.earlier == no_stall) {
    const StallId first = append(added);
    stalls.edit(waiting.stall - 1).earlier = first;
  } else if (is_weak(last) && !is_weak(added) && beats(stalls[last.earlier - 1])) {
    stalls.edit(last.earlier - 1) = added;
  }
}

}  // namespace hpctrace::analysis::waits
