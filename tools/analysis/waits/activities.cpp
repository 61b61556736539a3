#include "tools/analysis/waits/activities.hpp"

#include "tools/mpi/meanings.hpp"

namespace hpctrace::analysis::waits {

ActivityId Activities::add(Activity::Kind kind, Part part, const std::string& name, SiteId site) {
  const auto [known, is_new] = ids_.try_emplace({kind, part, name, site}, static_cast<ActivityId>(entries_.size()));
  if (!is_new) return known->second;
  const mpi::Meaning meaning = part == Part::mpi ? mpi::meaning_of(name) : mpi::Meaning{};
  entries_.push_back({.activity = {kind, name, site},
                      .part = part,
                      .plain = known->second,
                      .is_poll = !meaning.poll_failed.empty(),
                      .is_probe = meaning.role == mpi::Role::probe});
  if (entries_.back().is_poll || entries_.back().is_probe) has_polls_or_probes_ = true;
  return known->second;
}

ActivityId Activities::combine(ActivityId plain, PhaseId phase) {
  ActivityId& id = combined_[std::uint64_t{phase} << 32 | plain];
  if (id == 0) {
    id = static_cast<ActivityId>(entries_.size());
    Entry entry = entries_[plain];
    entry.phase = phase;
    entries_.push_back(std::move(entry));
  }
  return id;
}

PhaseId Activities::phase_named(std::string_view name) {
  // Some programs put the step's number in the name.
  constexpr std::size_t most_phases = 1000;
  if (const auto known = phase_ids_.find(name); known != phase_ids_.end()) return known->second;
  if (phase_names_.size() > most_phases) name = "(other regions)";
  const auto [entry, is_new] = phase_ids_.try_emplace(std::string(name), static_cast<PhaseId>(phase_names_.size()));
  if (is_new) phase_names_.emplace_back(name.empty() ? "(unnamed)" : name);
  return entry->second;
}

}  // namespace hpctrace::analysis::waits
