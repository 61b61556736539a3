// Each thread's life as segments without gaps, each with one activity. A segment may begin with a stall: time in
// which it could not go on until another thread had reached some point.
//
//   waiter    | work  | stall . . . . . . | rest of MPI_Recv | work
//   partner   | work                      | MPI_Send | work
//                                         ^ the stall's end
#pragma once

#include <deque>

#include "tools/analysis/selection.hpp"
#include "tools/analysis/waits/activities.hpp"
#include "tools/analysis/waits/paged_vector.hpp"

namespace hpctrace::analysis::waits {

using TimelineId = std::uint32_t;
using StallId = std::uint32_t;  // From 1.
inline constexpr StallId no_stall = 0;

// A worker that has no region to work in is stalled too, but that is not one of the waits.
inline constexpr auto until_fork = static_cast<WaitKind>(wait_kinds);

// A point that a thread reached.
struct Moment {
  TimelineId timeline = 0;
  Time time = Time::min();
};

// In nanoseconds of thread time.
struct Cost {
  double waiting = 0;
  double idling = 0;

  [[nodiscard]] double total() const { return waiting + idling; }
  Cost operator*(double share) const { return {waiting * share, idling * share}; }
  void operator+=(const Cost& more) {
    waiting += more.waiting;
    idling += more.idling;
  }
};

struct Segment {
  Time begin{};
  ActivityId activity = Activities::unrecorded;
  StallId stall = no_stall;  // Its last.
};

struct Stall {
  Time end{};
  Cost passed_on{};  // From the later stalls that it caused.
  TimelineId partner = 0;
  StallId earlier = no_stall;  // In the same segment: a call may wait for a sender, and then for a receiver.
  WaitKind kind{};
};

class Timeline {
 public:
  Timeline(ThreadId of, TimelineId number, PagePool& pool) : thread(of), id(number), segments(pool), stalls(pool) {}

  [[nodiscard]] Time begin() const { return segments.size() == 0 ? end : segments[0].begin; }
  [[nodiscard]] Time end_of(std::size_t segment) const {
    return segment + 1 < segments.size() ? segments[segment + 1].begin : end;
  }
  // How many segments begin before `time`. Quick if the last call asked about a time nearby.
  [[nodiscard]] std::size_t count_before(Time time) const;
  // The segment could not end before `release`. Of several such reasons, the latest counts.
  void add_stall(std::size_t segment, WaitKind kind, Moment release);

  const ThreadId thread;
  const TimelineId id;
  TimelineId first_of_rank = 0;
  bool is_worker = false;
  Time end{};
  PagedVector<Segment> segments;
  PagedVector<Stall> stalls;

 private:
  mutable std::size_t last_count_ = 0;
};

// A stall, or the rest of a segment.
struct Piece {
  Time begin{};
  Time end{};
  ActivityId activity = Activities::unrecorded;
  StallId stall = no_stall;
  TimelineId partner = 0;
  WaitKind kind{};

  [[nodiscard]] bool is_stall() const { return stall != no_stall; }
  [[nodiscard]] Time length() const { return end - begin; }
};

// Goes through a timeline's pieces, from a given time back to the first.
class Rewind {
 public:
  Rewind(const Timeline& timeline, Time from) : timeline_(&timeline), left_(timeline.count_before(from)) {
    piece_.begin = segment_begin_ = std::min(from, timeline.end);
    step();
  }

  // Past the first piece, the end is before all times.
  [[nodiscard]] bool is_done() const { return piece_.end == Time::min(); }
  [[nodiscard]] const Piece* operator->() const { return &piece_; }
  [[nodiscard]] const Piece& operator*() const { return piece_; }

  [[gnu::always_inline]] void step() {
    piece_.end = piece_.begin;
    piece_.stall = no_stall;
    if (next_stall_ == no_stall && piece_.end == segment_begin_) {
      if (left_ == 0) {
        piece_.begin = piece_.end = segment_begin_ = Time::min();
        return;
      }
      const Segment segment = timeline_->segments.read_backwards(--left_);
      segment_begin_ = segment.begin;
      piece_.activity = segment.activity;
      next_stall_ = segment.stall;
    }
    piece_.begin = segment_begin_;
    if (next_stall_ != no_stall) meet_stall();
  }

 private:
  [[gnu::always_inline]] void meet_stall() {
    const Stall stall = timeline_->stalls.read_backwards(next_stall_ - 1);
    if (stall.end < piece_.end) {
      piece_.begin = stall.end;
      return;
    }
    if (stall.earlier != no_stall) piece_.begin = std::min(timeline_->stalls[stall.earlier - 1].end, piece_.end);
    piece_.stall = std::exchange(next_stall_, stall.earlier);
    piece_.partner = stall.partner;
    piece_.kind = stall.kind;
  }

  const Timeline* timeline_;
  std::size_t left_;
  Time segment_begin_{};
  StallId next_stall_ = no_stall;
  Piece piece_;
};

// The timelines of a whole job.
struct Run {
  explicit Run(std::size_t memory_bytes) : pool(memory_bytes) {}

  PagePool pool;
  Activities activities;
  std::deque<Timeline> timelines;
  // Without MPI's start and end, unless the program does recorded work outside them.
  Time begin{};
  Time end{};
};

}  // namespace hpctrace::analysis::waits
