#include "output/export/otf2/teams.hpp"

namespace hpctrace::output::exports::otf2 {
namespace {

// Its region, and its number in that.
std::pair<omp::Id, std::uint32_t> place_of(const Event& member) {
  if (const auto team = member.get_if<omp::team_enter>()) return {team->parallel, team->team};
  return {member.as<omp::implicit_task_enter>().parallel, member.as<omp::implicit_task_enter>().omp_thread};
}

}  // namespace

void Teams::enter(const Event& event) {
  if (!is_member_slice(*event.type)) return;
  Rank& rank = ranks_[event.rank];
  Region& region = rank.open[place_of(event).first];
  if (region.inside++ == 0) region.ordinal = rank.regions++;
  region.members[place_of(event).second] = {event.rank, event.thread};
}

void Teams::leave(const SliceEnd& end) {
  if (!is_member_slice(*end.entered)) return;
  Rank& rank = ranks_[end.thread.rank];
  const auto found = rank.open.find(end.subject);
  if (found == rank.open.end() || --found->second.inside > 0) return;
  const Region& region = found->second;
  if (rank.team_of_region.size() <= region.ordinal) rank.team_of_region.resize(region.ordinal + 1);
  rank.team_of_region[region.ordinal] = number_of(region);
  rank.open.erase(found);
}

void Teams::rewind() {
  for (auto& [number, rank] : ranks_) rank.regions = 0;
}

std::uint32_t Teams::team_of(const Event& member) {
  Rank& rank = ranks_[member.rank];
  const Region& region = rank.open[place_of(member).first];
  // A running job's trace may have grown since the first reading.
  return region.ordinal < rank.team_of_region.size() ? rank.team_of_region[region.ordinal] : number_of(region);
}

std::uint32_t Teams::number_of(const Region& region) {
  Members members;
  for (const auto& [number, thread] : region.members) members.push_back(thread);
  const auto [entry, is_new] = numbers_.try_emplace(std::move(members), teams_.size());
  if (is_new) teams_.push_back(&entry->first);
  return entry->second;
}

}  // namespace hpctrace::output::exports::otf2
