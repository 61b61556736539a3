// Cuts one thread's time into segments, as it enters and leaves calls, constructs and user regions.
#pragma once

#include "analysis/waits/activity_names.hpp"
#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

class TimelineWriter {
 public:
  // What the thread is inside.
  struct Frame {
    std::uint32_t depth = 0;
    ActivityId activity = Activities::unrecorded;  // None for work outside any construct.
    PhaseId phase = no_phase;
    bool is_work = true;
  };

  TimelineWriter(Timeline& written, Activities& activities) : timeline(written), activities_(activities) {}

  Frame& innermost() { return frames_.back(); }
  Frame& outermost() { return frames_.front(); }
  [[nodiscard]] bool is_in_mpi() const { return activities_[frames_.back().activity].part == Part::mpi; }
  [[nodiscard]] bool is_in_device_wait() const { return activities_[frames_.back().activity].part == Part::device; }
  [[nodiscard]] bool is_in_any() const { return frames_.size() > 1; }
  void forget_frames() { frames_.resize(1); }

  void enter_call(const Event& event, Names names) {
    cut(event.time, names.before);
    push(event.depth, names.inside, false);
  }
  void enter_construct(const Event& event, Names names) {
    cut_before(event.time, names.before);
    push(event.depth, names.inside, activities_[names.inside].part == Part::work);
  }
  void leave(const Event& event) {
    if (frames_.size() == 1 || frames_.back().depth < event.depth) return;
    cut(event.time, frames_.back().activity);
    pop(event.depth);
  }
  // A user region changes only the phase. Work that it cuts is still named after what comes next.
  void leave_region(const Event& event) {
    if (const Frame& frame = frames_.back(); !frame.is_work) {
      cut(event.time, frame.activity);
    } else if (event.time > timeline.end) {
      append(event.time, activities_.in_phase(Activities::last_work, frame.phase));
      ++unnamed_;
    }
    pop(event.depth);
  }
  void enter_region(const Event& event, PhaseId phase) {
    leave_region(event);
    push(event.depth, frames_.back().activity, frames_.back().is_work);
    frames_.back().phase = phase;
  }

  // These three end the current segment. `work` names it, if it is work.
  void cut(Time time, ActivityId work) {
    for (; unnamed_ > 0; --unnamed_) {
      ActivityId& activity = timeline.segments.edit(timeline.segments.size() - unnamed_).activity;
      activity = activities_.in_phase(work, activities_[activity].phase);
    }
    const Frame& frame = frames_.back();
    append(time, activities_.in_phase(frame.is_work ? work : frame.activity, frame.phase));
  }
  // Work is named after the construct around it, or else after what comes next.
  void cut_before(Time time, ActivityId next = Activities::last_work) {
    const ActivityId around = frames_.back().activity;
    cut(time, around != Activities::unrecorded ? around : next);
  }
  void append(Time time, ActivityId activity) {
    if (time > timeline.end) timeline.segments.push_back({std::exchange(timeline.end, time), activity});
  }

  void make_worker() {
    if (timeline.segments.size() == 0) timeline.end = std::min(timeline.end, core_since);
    timeline.is_worker = true;
    frames_.front() = {.activity = Activities::idle, .is_work = false};
  }

  Timeline& timeline;
  Time core_since{};  // When its timeline begins, if it turns out to be a worker.

 private:
  void pop(std::uint32_t depth) {
    while (frames_.size() > 1 && frames_.back().depth >= depth) frames_.pop_back();
  }
  void push(std::uint32_t depth, ActivityId activity, bool is_work) {
    pop(depth);
    const PhaseId phase = frames_.back().phase;
    Frame& frame = frames_.emplace_back();
    frame.depth = depth;
    frame.activity = activity;
    frame.phase = phase;
    frame.is_work = is_work;
  }

  Activities& activities_;
  std::vector<Frame> frames_{Frame{}};
  std::size_t unnamed_ = 0;  // The last segments are work that takes the name of what comes next.
};

}  // namespace hpctrace::analysis::waits
