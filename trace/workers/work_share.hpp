// One worker's share of a trace.
#pragma once

#include "trace/model/trace.hpp"
#include "trace/workers/partition.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

struct WorkShare {
  Trace& trace;
  Workers& workers;
  const Partition& partition;
  std::size_t round;  // How many events to read between exchanges.
  bool is_whole;      // The trace cannot be divided, and this worker is alone.

  // Gives the events of this worker's ranks, and tells what it found among them.
  Integrity read(EventSink& sink) const {
    return is_whole ? trace.read(sink) : trace.read_ranks(partition.ranks_of(workers.index()), sink);
  }
  // With the other workers: the whole trace's integrity.
  [[nodiscard]] Integrity join(Integrity found) const;
};

// 0 if that is not known before reading.
std::uint64_t events_of(const Trace& trace);

// Runs `work` on that many threads of each process, or with 0 on as many as are of use. Without `loads`, the root
// reads the whole trace alone.
void share_work(Trace& trace, std::span<const Partition::Load> loads, Workers& processes, std::size_t threads,
                const std::function<void(const WorkShare&)>& work);

}  // namespace hpctrace::trace
