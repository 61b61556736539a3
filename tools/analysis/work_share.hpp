// One worker's share of a trace, and the team that has the rest.
#pragma once

#include "tools/team/partition.hpp"
#include "tools/team/team.hpp"
#include "tools/trace/trace.hpp"

namespace hpctrace::analysis {

struct WorkShare {
  trace::Trace& trace;
  team::Team& team;
  const team::Partition& partition;
  std::size_t round;  // How many events to read between exchanges.
  bool is_whole;      // The trace cannot be divided, and the team is this worker alone.

  // Gives the events of this worker's ranks, and tells what it found among them.
  trace::Condition read(trace::EventSink& sink) const {
    return is_whole ? trace.read(sink) : trace.read_ranks(partition.ranks_of(team.place()), sink);
  }
  // With the other workers: the whole trace's condition.
  [[nodiscard]] trace::Condition join(trace::Condition found) const;
};

// Runs `work` on that many threads of each process, or with 0 on as many as are of use. Without `loads`, the leader
// reads the whole trace alone.
void share_work(trace::Trace& trace, std::span<const team::Partition::Load> loads, team::Team& processes,
                std::size_t threads, const std::function<void(const WorkShare&)>& work);

}  // namespace hpctrace::analysis
