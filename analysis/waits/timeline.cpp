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

WaitId Timeline::append(const WaitState& wait) {
  waits.push_back(wait);
  return static_cast<WaitId>(waits.size());
}

void Timeline::add_wait(std::size_t segment, WaitKind kind, Moment release) {
  const Segment waiting = segments[segment];
  if (release.thread == thread || release.time < waiting.begin) return;
  WaitState added{.end = std::min(release.time, end_of(segment)), .partner = release.thread, .kind = kind};
  if (waiting.wait == no_wait) {
    waited += added.end - waiting.begin;
    const WaitId first = append(added);
    segments.edit(segment).wait = first;
    return;
  }

  // Waiting for a receiver counts only for the time that no other wait explains.
  const auto is_weak = [](const WaitState& wait) { return wait.kind == WaitKind::late_receiver; };
  const auto beats = [&](const WaitState& other) {
    return std::tuple(added.end, !is_weak(added), added.partner, added.kind) >
           std::tuple(other.end, !is_weak(other), other.partner, other.kind);
  };
  const WaitState last = waits[waiting.wait - 1];
  if (beats(last)) {
    waited += added.end - last.end;
    if (is_weak(added) && !is_weak(last)) {
      added.earlier = waiting.wait;
      const WaitId second = append(added);
      segments.edit(segment).wait = second;
      return;
    }
    if (is_weak(added)) added.earlier = last.earlier;
    waits.edit(waiting.wait - 1) = added;
  } else if (is_weak(last) && !is_weak(added) && last.earlier == no_wait) {
    const WaitId first = append(added);
    waits.edit(waiting.wait - 1).earlier = first;
  } else if (is_weak(last) && !is_weak(added) && beats(waits[last.earlier - 1])) {
    waits.edit(last.earlier - 1) = added;
  }
}

}  // namespace hpctrace::analysis::waits
