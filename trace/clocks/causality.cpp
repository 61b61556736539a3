#include "trace/clocks/causality.hpp"

#include <algorithm>

namespace hpctrace::clocks {
namespace {

using trace::Operation;
using trace::Time;

enum class Flow : std::uint8_t { unknown, all_to_all, from_root, to_root };

// Where counts may differ by rank, a member may have nothing to wait for.
Flow flow_of(const Operation& part) {
  const std::string_view name = part.collective;
  if (part.in.communicator->is_inter()) return Flow::unknown;
  if (name == "Barrier") return Flow::all_to_all;
  if (part.sent_bytes + part.received_bytes == 0) return Flow::unknown;
  if (name == "Allreduce" || name == "Allgather" || name == "Alltoall") return Flow::all_to_all;
  if (name == "Bcast" || name == "Scatter") return Flow::from_root;
  return name == "Reduce" || name == "Gather" ? Flow::to_root : Flow::unknown;
}

}  // namespace

void Causality::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (is_ordered) add(node_of_rank_[send.rank], send.posted.enter, node_of_rank_[receive.rank], receive.completed.exit);
}

void Causality::on_collective(std::span<const trace::OperationPtr> parts) {
  const Flow flow = flow_of(*parts.front());
  if (flow == Flow::unknown) return;
  std::map<std::size_t, Time> last_cause;
  std::map<std::size_t, Time> first_effect;
  for (const trace::OperationPtr& part : parts) {
    const std::size_t node = node_of_rank_[part->rank];
    const bool is_root = part->peer == part->rank;
    if (flow != Flow::from_root || is_root) last_cause[node] = std::max(last_cause[node], part->posted.enter);
    if (flow == Flow::to_root && !is_root) continue;
    Time& effect = first_effect.try_emplace(node, trace::never).first->second;
    effect = std::min(effect, part->completed.exit);
  }
  // Every pair would be quadratic. Each node is held against the first few.
  constexpr std::size_t references = 4;
  std::size_t causes_seen = 0;
  for (const auto& [from, cause] : last_cause) {
    std::size_t effects_left = causes_seen++ < references ? first_effect.size() : references;
    for (auto to = first_effect.begin(); to != first_effect.end() && effects_left-- > 0; ++to)
      add(from, cause, to->first, to->second);
  }
}

void Causality::add(std::size_t from, Time cause, std::size_t to, Time effect) {
  if (from == to || cause == trace::never || effect == trace::never) return;
  std::vector<Point>& points = delays_[{from, to}];
  if (points.size() >= 128 && points.size() == points.capacity()) keep_lower_hull(points);
  points.push_back({trace::to_seconds(cause), trace::to_seconds(effect - cause)});
}

Delays Causality::delays() const {
  Delays hulls = delays_;
  for (auto& [nodes, points] : hulls) keep_lower_hull(points);
  return hulls;
}

}  // namespace hpctrace::clocks
