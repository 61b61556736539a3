#include "trace/workers/work_share.hpp"

#include "core/support/progress.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace::trace {
namespace {

// Enough events for each of a worker's ranks to have a good many.
std::size_t round_for(std::size_t ranks, std::size_t workers) {
  return std::max(std::size_t{1} << 15, 512 * ranks / workers);
}

}  // namespace

Integrity WorkShare::join(Integrity found) const {
  if (is_whole) return found;
  Integrity whole = trace.known_integrity();
  whole.include(workers.all_reduce(std::move(found), std::mem_fn(&Integrity::include)));
  return whole;
}

std::uint64_t events_of(const Trace& trace) {
  std::uint64_t events = 0;
  for (const auto& [rank, size] : trace.rank_sizes()) events += size;
  return events;
}

void share_work(Trace& trace, std::span<const Partition::Load> loads, Workers& processes, std::size_t threads,
                const std::function<void(const WorkShare&)>& work) {
  const Progress progress("reading", events_of(trace));
  if (loads.empty()) {
    Alone alone;
    if (processes.is_root()) work({trace, alone, {}, round_for(1, 1), true});
    return;
  }
  if (threads == 0) threads = std::min(threads_for(processes), (loads.size() - 1) / processes.size() + 1);
  const Partition partition(loads, threads * processes.size());
  on_threads(processes, threads, [&](Workers& workers) {
    work({trace, workers, partition, round_for(loads.size(), workers.size()), false});
  });
}

}  // namespace hpctrace::trace
