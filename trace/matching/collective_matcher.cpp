#include "trace/matching/collective_matcher.hpp"

#include <algorithm>

namespace hpctrace::trace {
namespace {

bool is_placed(const Operation& part) { return part.in.communicator != nullptr && !part.is_doubtful; }

}  // namespace

bool CollectiveMatcher::agree(const Operation& one, const Operation& other) {
  return one.collective == other.collective && (one.peer == other.peer || one.peer < 0 || other.peer < 0);
}

bool CollectiveMatcher::number(Operation& part) {
  if (!is_placed(part)) return false;
  std::uint64_t& posted = series_[{part.in.communicator, part.set_up}].posted[part.rank];
  part.sequence = posted;
  posted += part.repeats;
  return !part.is_hidden;
}

bool CollectiveMatcher::keeps_place(const OperationPtr& part) {
  if (!is_placed(*part) || part->is_hidden) return false;
  if (part->state != Operation::State::withdrawn) return true;
  // A call that fails has taken no part, and the next one takes its place.
  Series& series = series_[{part->in.communicator, part->set_up}];
  std::uint64_t& posted = series.posted[part->rank];
  if (posted != part->sequence + 1) return true;
  --posted;
  if (const auto found = series.open.find(part->sequence); found != series.open.end())
    std::erase(found->second.parts, part);
  return false;
}

void CollectiveMatcher::post(const OperationPtr& part) {
  std::vector<OperationPtr>& parts = series_[{part->in.communicator, part->set_up}].open[part->sequence].parts;
  if (parts.empty()) parts.reserve(std::min(part->in.communicator->size(), 8));
  parts.push_back(part);
}

void CollectiveMatcher::settle(const OperationPtr& part) {
  auto& open = series_[{part->in.communicator, part->set_up}].open;
  const auto found = open.find(part->sequence);
  if (found == open.end() || ++found->second.settled < part->in.communicator->size()) return;
  // The result must not depend on the order in which they came.
  std::vector<OperationPtr>& parts = found->second.parts;
  std::ranges::sort(parts, {}, &Operation::rank);
  const Operation& rooted = **std::ranges::max_element(parts, {}, &Operation::peer);
  if (std::ranges::all_of(parts, [&](const OperationPtr& other) { return agree(rooted, *other); })) {
    for (TrafficListener* listener : listeners_) {
      part->moves_data() ? listener->on_collective(parts) : listener->on_gathering(parts);
    }
  } else if (part->moves_data()) {
    ++mismatched_;
  }
  open.erase(found);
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

}  // namespace hpctrace::trace
