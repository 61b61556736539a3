// Arrows from one thread to another: for messages, and for tasks.
#pragma once

#include <deque>
#include <functional>

#include "output/slices/cut.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output {

struct Arrow {
  enum class Kind : std::uint8_t { message, task, dependence };
  // Lies inside the slice that it belongs to, which is how viewers find that slice.
  struct End {
    ThreadId thread;
    Time time{};
  };

  Kind kind = Kind::message;
  End from;
  End to;
  std::uint64_t bytes = 0;
  int tag = 0;
};

using ArrowSink = std::function<void(const Arrow&)>;

// Gives the selection's slices, and an arrow for each message with both ends in it: from the call that sends to the
// end of the call that completes the receive. Throws Error if the selection is not in the trace.
trace::Integrity read_slices(trace::Trace& trace, const analysis::Selection& selection, SliceSink& slices,
                             const ArrowSink& messages);

// To a task's start: from its creation, and from the end of each task that it had to wait for.
class TaskArrows {
 public:
  explicit TaskArrows(ArrowSink sink) : sink_(std::move(sink)) {}

  void add(const Event& event);

 private:
  struct Task {
    std::optional<Arrow::End> created;  // Until it starts.
    Time resumed{};
    std::optional<Arrow::End> ended;
    std::vector<std::uint64_t> predecessors;
    std::size_t users = 1;  // Itself, and the successors that have not started.
  };
  struct Rank {
    std::unordered_map<std::uint64_t, Task> tasks;
    // The runtime may name a task as a predecessor just after it has ended.
    std::deque<std::uint64_t> just_ended;
  };

  void start(Rank& rank, Task& task, Arrow::End at);
  static void release(Rank& rank, std::uint64_t id);

  ArrowSink sink_;
  trace::ByRank<Rank> ranks_;
};

}  // namespace hpctrace::output
