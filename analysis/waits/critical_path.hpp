// The chain of activities, without any wait, that leads to the end of the run. It is walked from there backwards,
// by whichever worker is the home of the thread that it has reached.
#pragma once

#include "analysis/waits/delay_graph.hpp"
#include "analysis/waits/path_outline.hpp"
#include "analysis/waits/sampled_time.hpp"
#include "analysis/waits/tally.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis::waits {

// The part of the whole run's path that lies in the selection.
struct Path {
  std::vector<Tally> tallies;
  CriticalPath outline;  // Only its segments.
  SumsByActivity samples{};
};

// All workers make each call together.
class PathWalk {
 public:
  PathWalk(const Run& run, const SampledTime& samples, const DelayGraph& graph, trace::Workers& workers,
           const trace::Partition& partition, const Homes& homes, const Selection& selection);

  // Through the window that the graph holds.
  void walk();
  // For the root.
  Path finish();

 private:
  struct Place {
    ThreadId thread;
    Time arrived{};         // When the path came to this thread.
    Time now{};             // Earlier only where it has passed through a wait.
    std::size_t jumps = 0;  // Without getting further back. Only wrong clocks make threads wait in a circle.
    bool is_done = false;
    bool rests = false;  // Until an earlier window.
  };

  void step(const DelayGraph::Lane& lane);
  void leave_for(ThreadId next, const Lifeline& from, Time time);
  void hand_out_spans();
  void tally_span(const Span& span);

  const Run& run_;
  const SampledTime& samples_;
  const DelayGraph& graph_;
  trace::Workers& workers_;
  const trace::Partition& partition_;
  const Homes& homes_;
  const Selection& selection_;
  Place place_;
  std::vector<std::size_t> passed_;  // By lane.
  std::vector<Span> spans_;          // Found here, in this window.
  NumberMap<NumberMap<Time>> sums_;  // By thread and activity.
  SumsByActivity sampled_;
  PathOutline outline_;
};

}  // namespace hpctrace::analysis::waits
