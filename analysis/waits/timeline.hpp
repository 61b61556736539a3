// Each thread's life as segments without gaps, each with one activity. A segment may begin with a stall: time in
// which it could not go on until another thread had reached some point.
//
//   waiter    | work  | stall . . . . . . | rest of MPI_Recv | work
//   partner   | work                      | MPI_Send | work
//                                         ^ the stall's end
#pragma once

#include "analysis/model/selection.hpp"
#include "analysis/waits/activities.hpp"
#include "analysis/waits/paged_vector.hpp"

namespace hpctrace::analysis::waits {

using StallId = std::uint32_t;  // From 1.
inline constexpr StallId no_stall = 0;

// A worker that has no region to work in is stalled too, but that is not one of the waits.
inline constexpr auto until_fork = static_cast<WaitKind>(wait_kinds);

// A point that a thread reached.
struct Moment {
  Time time = Time::min();
  ThreadId thread;

  auto operator<=>(const Moment&) const = default;
};

struct Segment {
  Time begin{};
  ActivityId activity = Activities::unrecorded;
  StallId stall = no_stall;  // Its last.
};

struct Stall {
  Time end{};
  ThreadId partner;
  StallId earlier = no_stall;  // In the same segment: a call may wait for a sender, and then for a receiver.
  WaitKind kind{};
};

// What others need to know of a thread.
struct Lifeline {
  ThreadId thread;
  ThreadId first_of_rank;
  Time begin{};
  Time end{};
};

class Timeline {
 public:
  Timeline(ThreadId of, PagePool& pool) : thread(of), segments(pool), stalls(pool) {}

  [[nodiscard]] Time begin() const { return segments.size() == 0 ? end : segments[0].begin; }
  [[nodiscard]] Time end_of(std::size_t segment) const {
    return segment + 1 < segments.size() ? segments[segment + 1].begin : end;
  }
  [[nodiscard]] Lifeline lifeline() const { return {thread, first_of_rank, begin(), end}; }
  // How many segments begin before `time`. Quick if the last call asked about a time nearby.
  [[nodiscard]] std::size_t count_before(Time time) const;
  // The segment could not end before `release`. Of several such reasons the latest counts, in whatever order they come.
  void add_stall(std::size_t segment, WaitKind kind, Moment release);

  const ThreadId thread;
  ThreadId first_of_rank;
  bool is_worker = false;
  Time end{};
  Time stalled{};  // In all.
  PagedVector<Segment> segments;
  PagedVector<Stall> stalls;

 private:
  StallId append(const Stall& stall);

  mutable std::size_t last_count_ = 0;
};

// The timelines of one worker's ranks.
struct Run {
  explicit Run(std::size_t memory_bytes) : pool(memory_bytes) {}

  Timeline& add(ThreadId thread) {
    return *(index_[thread.key()] = &timelines.try_emplace(thread, thread, pool).first->second);
  }
  // Null for a thread that has made no call, or is another worker's.
  [[nodiscard]] Timeline* find(ThreadId thread) const { return index_[thread.key()]; }

  PagePool pool;
  Activities activities;
  // Once all is read: for each activity in the segments, its number in `activities`, on which all workers agree.
  std::vector<ActivityId> agreed;
  std::map<ThreadId, Timeline> timelines;
  // Of the whole job. Without MPI's start and end, unless the program does recorded work outside them.
  Time begin{};
  Time end{};

 private:
  mutable NumberMap<Timeline*> index_;
};

// A stall, or the rest of a segment.
struct Piece {
  Time begin{};
  Time end{};
  ThreadId partner;
  ActivityId activity = Activities::unrecorded;
  WaitKind kind{};
  bool is_stall = false;
  bool goes_on = false;  // A stall that lasts beyond the time from which it is looked at.

  [[nodiscard]] Time length() const { return end - begin; }
};

// Goes through a timeline's pieces, from a given time back to the first.
class Rewind {
 public:
  Rewind(const Run& run, const Timeline& timeline, Time from)
      : timeline_(&timeline), agreed_(run.agreed.data()), left_(timeline.count_before(from)) {
    piece_.begin = segment_begin_ = std::min(from, timeline.end);
    do {
      step();
    } while (!is_done() && piece_.length() == Time{});
  }

  // Past the first piece, the end is before all times.
  [[nodiscard]] bool is_done() const { return piece_.end == Time::min(); }
  [[nodiscard]] const Piece* operator->() const { return &piece_; }
  [[nodiscard]] const Piece& operator*() const { return piece_; }

  [[gnu::always_inline]] void step() {
    piece_.end = piece_.begin;
    piece_.is_stall = false;
    if (next_stall_ == no_stall && piece_.end == segment_begin_) {
      if (left_ == 0) {
        piece_.begin = piece_.end = segment_begin_ = Time::min();
        return;
      }
      const Segment segment = timeline_->segments.read_backwards(--left_);
      segment_begin_ = segment.begin;
      piece_.activity = agreed_[segment.activity];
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
    next_stall_ = stall.earlier;
    piece_.is_stall = true;
    piece_.goes_on = stall.end > piece_.end;
    piece_.partner = stall.partner;
    piece_.kind = stall.kind;
  }

  const Timeline* timeline_;
  const ActivityId* agreed_;
  std::size_t left_;
  Time segment_begin_{};
  StallId next_stall_ = no_stall;
  Piece piece_;
};

}  // namespace hpctrace::analysis::waits
