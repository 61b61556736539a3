#include "trace/clocks/causality.hpp"

#include <algorithm>

namespace hpctrace::clocks {
namespace {

using mpi::Pattern;
using trace::Operation;
using trace::Time;

// None where a member may have nothing to wait for.
Pattern flow_of(const Operation& part) {
  if (part.in.communicator->is_inter() || part.has_counts) return Pattern::none;
  if (part.pattern == Pattern::barrier) return Pattern::all_to_all;
  const bool is_plain =
      part.pattern == Pattern::all_to_all || part.pattern == Pattern::from_root || part.pattern == Pattern::to_root;
  return is_plain && part.sent_bytes + part.received_bytes != 0 ? part.pattern : Pattern::none;
}

}  // namespace

void Causality::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (is_ordered) add(node_of_rank_[send.rank], send.posted.enter, node_of_rank_[receive.rank], receive.completed.exit);
}

void Causality::on_collective(std::span<const trace::OperationPtr> parts) {
  const Pattern flow = flow_of(*parts.front());
  if (flow == Pattern::none) return;
  std::map<std::size_t, Time> last_cause;
  std::map<std::size_t, Time> first_effect;
  for (const trace::OperationPtr& part : parts) {
    const std::size_t node = node_of_rank_[part->rank];
    const bool is_root = part->peer == part->rank;
    if (flow != Pattern::from_root || is_root) last_cause[node] = std::max(last_cause[node], part->posted.enter);
    if (flow == Pattern::to_root && !is_root) continue;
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
