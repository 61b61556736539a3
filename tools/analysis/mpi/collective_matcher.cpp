#include "tools/analysis/mpi/collective_matcher.hpp"

#include <algorithm>

namespace hpctrace::analysis {
namespace {

bool is_placed(const Operation& part) { return part.in.communicator != nullptr && !part.is_doubtful; }

}  // namespace

bool CollectiveMatcher::agree(const Operation& one, const Operation& other) {
  return one.collective == other.collective && (one.peer == other.peer || one.peer < 0 || other.peer < 0);
}

void CollectiveMatcher::post(const OperationPtr& part) {
  if (!is_placed(*part)) return;
  Series& series = series_[{part->in.communicator, part->set_up}];
  std::uint64_t& posted = series.posted[part->rank];
  part->sequence = posted;
  posted += part->repeats;
  if (!part->is_hidden) series.open[part->sequence].parts.push_back(part);
}

void CollectiveMatcher::settle(const OperationPtr& part) {
  if (!is_placed(*part) || part->is_hidden) return;
  Series& series = series_[{part->in.communicator, part->set_up}];
  const auto found = series.open.find(part->sequence);
  if (found == series.open.end()) return;
  Instance& instance = found->second;
  // A call that fails has taken no part, and the next one takes its place.
  if (std::uint64_t& posted = series.posted[part->rank];
      part->state == Operation::State::withdrawn && posted == part->sequence + 1) {
    --posted;
    std::erase(instance.parts, part);
    return;
  }
  if (++instance.settled < part->in.communicator->size()) return;
  if (std::ranges::all_of(instance.parts, [&](const OperationPtr& other) { return agree(*part, *other); })) {
    for (TrafficListener* listener : listeners_) listener->on_collective(instance.parts);
  } else {
    ++mismatched_;
  }
  series.open.erase(found);
}

std::span<const OperationPtr> CollectiveMatcher::parts_with(const Operation& part) const {
  if (!is_placed(part)) return {};
  const auto& open = series_.at({part.in.communicator, part.set_up}).open;
  const auto found = open.find(part.sequence);
  return found == open.end() ? std::span<const OperationPtr>() : found->second.parts;
}

std::vector<int> CollectiveMatcher::missing_from(const Operation& part) const {
  if (!is_placed(part)) return {};
  const auto& posted = series_.at({part.in.communicator, part.set_up}).posted;
  std::vector<int> ranks = part.in.communicator->members();
  std::erase_if(ranks, [&](int rank) { return posted.contains(rank) && posted.at(rank) > part.sequence; });
  return ranks;
}

}  // namespace hpctrace::analysis
