#include "trace/clocks/alignment.hpp"

#include <algorithm>

#include "trace/clocks/solver.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/workers/pacer.hpp"
#include "trace/workers/work_share.hpp"

namespace hpctrace::clocks {
namespace {

using trace::NodeTiming;

// For the root: those of all workers.
Delays find_delays(const trace::WorkShare& work, const std::map<int, std::size_t>& node_of_rank) {
  Causality causality(node_of_rank);
  trace::Router router(work.workers, work.partition, work.trace.catalog());
  trace::Traffic traffic({&causality}, &router);
  trace::Pacer pacer(work.workers, work.round, [&] { traffic.trade(); });
  trace::Together both(traffic, pacer);
  const trace::Integrity found = work.read(both);
  pacer.finish();
  traffic.finish(found);

  Delays all;
  for (const Delays& some : work.workers.gather(causality.delays())) {
    for (const auto& [nodes, points] : some) std::ranges::copy(points, std::back_inserter(all[nodes]));
  }
  for (auto& [nodes, points] : all) keep_lower_hull(points);
  return all;
}

}  // namespace

bool align(raw::RawTrace& trace, trace::Workers& processes) {
  trace.survey_records(processes);
  const std::vector<NodeTiming> nodes = trace.nodes();
  if (nodes.size() < 2) return false;
  std::map<int, std::size_t> node_of_rank;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const int rank : nodes[node].ranks) node_of_rank[rank] = node;
  }
  std::vector<NodeTiming> corrections;
  trace::share_work(trace, trace.loads(), processes, 0, [&](const trace::WorkShare& work) {
    const Delays delays = find_delays(work, node_of_rank);
    if (work.workers.is_root()) corrections = solve(delays, nodes);
  });
  trace.correct_clocks(processes.broadcast(corrections));
  return true;
}

}  // namespace hpctrace::clocks
