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
  if (--posts_until_spill_ == 0) [[unlikely]]
    spill();
  Series& series = series_[{part->in.communicator, part->set_up}];
  if (!series.spilled.empty()) [[unlikely]]
    bring_back(series, part->sequence);
  std::vector<OperationPtr>& parts = series.open[part->sequence].parts;
  if (parts.empty()) parts.reserve(std::min(part->in.communicator->size(), 8));
  parts.push_back(part);
}

void CollectiveMatcher::spill() {
  constexpr std::size_t most_resident = 1 << 15;
  constexpr std::size_t short_series = 256;
  posts_until_spill_ = std::max(most_resident, series_.size());
  std::vector<Series*> long_ones;
  std::size_t resident = 0;
  for (auto& [key, series] : series_) {
    if (series.open.size() <= short_series) continue;
    for (const auto& [sequence, instance] : long_ones.emplace_back(&series)->open) resident += instance.parts.size();
  }
  if (resident < most_resident) return;
  for (Series* series : long_ones) spill(*series);
}

void CollectiveMatcher::spill(Series& series) {
  constexpr std::size_t batch = 1024;
  const auto is_over = [](const OperationPtr& part) { return part.use_count() == 1 && !part->is_pending(); };
  for (auto next = series.open.begin(); next != series.open.end();) {
    const auto later = series.spilled.upper_bound(next->first);
    const bool is_covered = later != series.spilled.begin() && std::prev(later)->second.last >= next->first;
    const std::uint64_t limit = is_covered ? 0 : later != series.spilled.end() ? later->first : UINT64_MAX;
    const auto first = next;
    std::vector<Operation> run;
    for (; next != series.open.end() && next->first < limit && run.size() < batch; ++next) {
      if (!std::ranges::all_of(next->second.parts, is_over)) break;
      for (const OperationPtr& part : next->second.parts) run.push_back(*part);
    }
    if (next == first) {
      ++next;
    } else if (const auto place = spill_file_.store(run)) {
      series.spilled[first->first] = {std::prev(next)->first, *place, run.size()};
      series.open.erase(first, next);
    }
  }
}

void CollectiveMatcher::bring_back(Series& series, std::uint64_t sequence) {
  auto found = series.spilled.upper_bound(sequence);
  if (found == series.spilled.begin() || (--found)->second.last < sequence) return;
  std::vector<Operation> run(found->second.parts);
  spill_file_.load(found->second.place, run);
  series.spilled.erase(found);
  for (const Operation& part : run) {
    Instance& instance = series.open[part.sequence];
    instance.parts.push_back(copy_of(part));
    ++instance.settled;
  }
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
