#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

std::size_t Timeline::count_before(Time time) const {
  return last_count_ = partition_point_near(last_count_, segments.size(),
                                            [&](std::size_t index) { return segments[index].begin < time; });
}

WaitId Timeline::append(const WaitState& wait) {
  waits.push_back(wait);
  return static_cast<WaitId>(waits.size());
}

void Timeline::add_wait(std::size_t segment, WaitKind kind, Moment release) {
  const Segment waiting = segments[segment];
  if (release.thread == thread || release.time < waiting.begin) return;
  const WaitState added{.end = std::min(release.time, end_of(segment)), .partner = release.thread, .kind = kind};
  if (waiting.wait != no_wait) return add_to_chain(segment, added);
  waited += added.end - waiting.begin;
  const WaitId first = append(added);
  segments.edit(segment).wait = first;
}

// Waiting for a receiver counts only for the time that no surer kind explains, and waiting for progress after that.
void Timeline::add_to_chain(std::size_t segment, const WaitState& added) {
  const auto tier_of = [](const WaitState& wait) -> std::size_t {
    return wait.kind == WaitKind::late_progress ? 2 : wait.kind == WaitKind::late_receiver ? 1 : 0;
  };
  std::array<WaitState, 3> tiers;
  tiers.fill({.end = Time::min(), .partner = {}});
  std::array<WaitId, 3> slots{};
  std::size_t count = 0;
  for (WaitId id = segments[segment].wait; id != no_wait; id = waits[id - 1].earlier) {
    tiers.at(tier_of(waits[id - 1])) = waits[id - 1];
    slots.at(count++) = id;
  }
  WaitState& rival = tiers.at(tier_of(added));
  if (std::tie(added.end, added.partner, added.kind) <= std::tie(rival.end, rival.partner, rival.kind)) return;
  rival = added;

  const Time old_end = waits[slots.front() - 1].end;
  Time reached = Time::min();
  WaitId last = no_wait;
  for (WaitState& wait : tiers) {
    if (wait.end <= reached) continue;
    reached = wait.end;
    wait.earlier = last;
    last = count > 0 ? slots.at(--count) : append(wait);
    waits.edit(last - 1) = wait;
  }
  segments.edit(segment).wait = last;
  waited += reached - old_end;
}

bool Rewind::move_to_origin() {
  while (left_ == 0 && reach_ == with_origin && timeline_->origin != nullptr) {
    timeline_ = timeline_->origin;
    left_ = timeline_->count_before(piece_.end);
    piece_.thread = timeline_->thread;
  }
  return left_ > 0;
}

}  // namespace hpctrace::analysis::waits
