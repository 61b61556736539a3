#include "tools/analysis/work_share.hpp"

#include "tools/team/threads.hpp"

namespace hpctrace::analysis {
namespace {

// Enough events for each of a worker's ranks to have a good many.
std::size_t round_for(std::size_t ranks, std::size_t workers) {
  return std::max(std::size_t{1} << 15, 512 * ranks / workers);
}

}  // namespace

trace::Condition WorkShare::join(trace::Condition found) const {
  if (is_whole) return found;
  trace::Condition whole = trace.known_condition();
  whole.include(team.combine(std::move(found), std::mem_fn(&trace::Condition::include)));
  return whole;
}

void share_work(trace::Trace& trace, std::span<const team::Partition::Load> loads, team::Team& processes,
                std::size_t threads, const std::function<void(const WorkShare&)>& work) {
  if (loads.empty()) {
    team::Alone alone;
    if (processes.leads()) work({trace, alone, {}, round_for(1, 1), true});
    return;
  }
  if (threads == 0) threads = std::min(team::threads_for(processes), (loads.size() - 1) / processes.size() + 1);
  const team::Partition partition(loads, threads * processes.size());
  team::on_threads(processes, threads, [&](team::Team& team) {
    work({trace, team, partition, round_for(loads.size(), team.size()), false});
  });
}

}  // namespace hpctrace::analysis
