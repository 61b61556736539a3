// Each thread's life as segments without gaps, each with one activity. A segment may begin with a wait state: time
// in which it could not go on until another thread had reached some point.
//
//   waiter    | work  | wait  . . . . . . | rest of MPI_Recv | work
//   partner   | work                      | MPI_Send | work
//                                         ^ the wait's end
#pragma once

#include "analysis/model/selection.hpp"
#include "analysis/waits/activities.hpp"
#include "analysis/waits/paged_vector.hpp"

namespace hpctrace::analysis::waits {

using WaitId = std::uint32_t;  // From 1.
inline constexpr WaitId no_wait = 0;

struct Segment {
  Time begin{};
  ActivityId activity = Activities::unrecorded;
  WaitId wait = no_wait;  // Its last.
};

struct WaitState {
  Time end{};
  ThreadId partner;
  WaitId earlier = no_wait;  // In the same segment: a call may wait for a sender, a receiver, and progress.
  WaitKind kind{};
};

// What others need to know of a thread.
struct Lifeline {
  ThreadId thread;
  ThreadId parent;
  ThreadId first_of_rank;
  Time begin{};
  Time end{};
  bool is_helper = false;
};

class Timeline {
 public:
  Timeline(ThreadId of, PagePool& pool) : thread(of), segments(pool), waits(pool) {}

  [[nodiscard]] Time begin() const { return segments.size() == 0 ? end : segments[0].begin; }
  [[nodiscard]] Time end_of(std::size_t segment) const {
    return segment + 1 < segments.size() ? segments[segment + 1].begin : end;
  }
  [[nodiscard]] Lifeline lifeline() const { return {thread, parent, first_of_rank, begin(), end, is_helper}; }
  // How many segments begin before `time`. Quick if the last call asked about a time nearby.
  [[nodiscard]] std::size_t count_before(Time time) const;
  // The segment could not end before `release`. Of several such reasons the latest counts, in whatever order they come.
  void add_wait(std::size_t segment, WaitKind kind, Moment release);

  const ThreadId thread;
  const Timeline* origin = nullptr;  // The thread that started it, if that is known.
  ThreadId
      parent;  // What came before it: its origin, its process's first thread, or an earlier process's. Else itself.
  ThreadId first_of_rank;  // Of the rank's main process.
  bool is_first = false;   // Of its process.
  bool is_worker = false;
  bool is_helper = false;
  Time end{};
  Time waited{};  // In all.
  PagedVector<Segment> segments;
  PagedVector<WaitState> waits;

 private:
  WaitId append(const WaitState& wait);
  void add_to_chain(std::size_t segment, const WaitState& added);

  mutable std::size_t last_count_ = 0;
};

// The call that begins at `enter` needed `release`, whether or not it had to wait for it.
struct Dependency {
  ThreadId waiter;
  Time enter{};
  Moment release;
};

// Runtimes with calls that may have been waits, but look like work.
struct Unseen {
  bool mpi = false;
  bool openmp = false;

  void include(const Unseen& more) {
    mpi = mpi || more.mpi;
    openmp = openmp || more.openmp;
  }
};

// One device, as one rank has used it.
struct Device {
  struct Busy {
    Time begin{};
    Time end{};
    ThreadId launcher;  // Of the work that it begins with.
  };

  explicit Device(PagePool& pool) : busy(pool) {}

  PagedVector<Busy> busy;
  std::size_t streams_at_work = 0;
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
  Activities activities = Activities::for_reading();
  // Once all is read: for each activity in the segments, its number in `activities`, on which all workers agree.
  std::vector<ActivityId> agreed;
  std::map<ThreadId, Timeline> timelines;
  std::map<std::pair<int, std::uint32_t>, Device> devices;  // By rank and number.
  PagedVector<Dependency> dependencies{pool};               // Of the calls that this worker matched, on whichever rank.
  // Of the whole job. Without MPI's start and end, unless the program does recorded work outside them.
  Time begin{};
  Time end{};
  Unseen unseen;  // On any selected rank.

 private:
  mutable NumberMap<Timeline*> index_;
};

inline constexpr ThreadId no_thread{-1};

// A wait, or the rest of a segment.
struct Piece {
  Time begin{};
  Time end{};
  ThreadId thread;
  ThreadId partner;
  ActivityId activity = Activities::unrecorded;
  WaitKind kind{};
  bool is_wait = false;
  bool goes_on = false;  // A wait that lasts beyond the time from which it is looked at.

  [[nodiscard]] Time length() const { return end - begin; }
};

// Goes through a timeline's pieces, from a given time back to the first.
class Rewind {
 public:
  // With its origin, a thread's past goes on in that of the thread which started it.
  enum Reach : std::uint8_t { own, with_origin };

  Rewind(const Run& run, const Timeline& timeline, Time from, Reach reach = own)
      : timeline_(&timeline), agreed_(run.agreed.data()), left_(timeline.count_before(from)), reach_(reach) {
    piece_.thread = timeline.thread;
    piece_.begin = segment_begin_ = std::min(from, timeline.end);
    do {
      step();
    } while (!is_done() && piece_.length() == Time{});
  }

  void widen(Reach reach) { reach_ = reach; }

  // Past the first piece, the end is before all times.
  [[nodiscard]] bool is_done() const { return piece_.end == Time::min(); }
  [[nodiscard]] const Piece* operator->() const { return &piece_; }
  [[nodiscard]] const Piece& operator*() const { return piece_; }

  [[gnu::always_inline]] void step() {
    piece_.end = piece_.begin;
    piece_.is_wait = false;
    if (next_wait_ == no_wait && piece_.end == segment_begin_) {
      if (left_ == 0 && !move_to_origin()) {
        piece_.begin = piece_.end = segment_begin_ = Time::min();
        piece_.thread = no_thread;
        return;
      }
      const Segment segment = timeline_->segments.read_backwards(--left_);
      segment_begin_ = segment.begin;
      piece_.activity = agreed_[segment.activity];
      next_wait_ = segment.wait;
    }
    piece_.begin = segment_begin_;
    if (next_wait_ != no_wait) meet_wait();
  }

 private:
  bool move_to_origin();

  [[gnu::always_inline]] void meet_wait() {
    const WaitState wait = timeline_->waits.read_backwards(next_wait_ - 1);
    if (wait.end < piece_.end) {
      piece_.begin = wait.end;
      return;
    }
    if (wait.earlier != no_wait) piece_.begin = std::min(timeline_->waits[wait.earlier - 1].end, piece_.end);
    next_wait_ = wait.earlier;
    piece_.is_wait = true;
    piece_.goes_on = wait.end > piece_.end;
    piece_.partner = wait.partner;
    piece_.kind = wait.kind;
  }

  const Timeline* timeline_;
  const ActivityId* agreed_;
  std::size_t left_;
  Reach reach_;
  Time segment_begin_{};
  WaitId next_wait_ = no_wait;
  Piece piece_;
};

}  // namespace hpctrace::analysis::waits
