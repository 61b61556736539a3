#include "analysis/waits/activities.hpp"

#include "core/events/mpi_meanings.hpp"

namespace hpctrace::analysis::waits {
namespace {

// Some programs put the step's number in the name.
constexpr std::size_t most_phases = 1000;
constexpr std::string_view other_phases = "(other regions)";

}  // namespace

Activities Activities::for_reading() {
  Activities activities;
  activities.add(Activity::Kind::call, Part::idle, "idle", trace::unknown_site);
  activities.add(Activity::Kind::before_call, Part::work, "end", trace::unknown_site);
  return activities;
}

ActivityId Activities::add(Activity::Kind kind, Part part, const std::string& name, SiteId site) {
  const auto [known, is_new] = ids_.try_emplace({kind, part, name, site}, static_cast<ActivityId>(entries_.size()));
  if (!is_new) return known->second;
  const mpi::Meaning meaning = part == Part::mpi ? mpi::meaning_of(name) : mpi::Meaning{};
  entries_.push_back({.activity = {kind, name, site},
                      .part = part,
                      .plain = known->second,
                      .is_poll = meaning.is_poll(),
                      .is_probe = meaning.role == mpi::Role::probe});
  if (entries_.back().is_poll || entries_.back().is_probe) has_polls_or_probes_ = true;
  if (kind == Activity::Kind::kernel) has_kernels_ = true;
  return known->second;
}

ActivityId Activities::id_of(const Activity& activity) const {
  for (const Part part : {Part::work, Part::mpi, Part::openmp, Part::idle, Part::device}) {
    if (const auto found = ids_.find({activity.kind, part, activity.name, activity.site}); found != ids_.end())
      return found->second;
  }
  return unrecorded;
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

PhaseId Activities::add_phase(std::string_view name) {
  if (const auto known = phase_ids_.find(name); known != phase_ids_.end()) return known->second;
  phase_starts_.push_back(trace::never);
  return phase_ids_[phase_names_.emplace_back(name)] = static_cast<PhaseId>(phase_starts_.size() - 1);
}

PhaseId Activities::phase_named(std::string_view name, Time time, std::set<PhaseId>& of_rank) {
  if (name.empty()) name = "(unnamed)";
  const auto known = phase_ids_.find(name);
  if (known != phase_ids_.end() && of_rank.contains(known->second)) return known->second;
  const PhaseId phase = add_phase(of_rank.size() < most_phases ? name : other_phases);
  of_rank.insert(phase);
  phase_starts_[phase] = std::min(phase_starts_[phase], time);
  return phase;
}

std::vector<ActivityId> Activities::agree(trace::Workers& workers) {
  const auto unite = [](auto& all, auto& more) { all.merge(more); };
  std::set<std::pair<Time, std::string>> starts;
  for (PhaseId phase = no_phase + 1; phase < phase_names_.size(); ++phase)
    starts.emplace(phase_starts_[phase], phase_names_[phase]);
  Activities agreed;
  for (const auto& [time, name] : workers.all_reduce(std::move(starts), unite)) {
    const bool fits = agreed.phase_names_.size() <= most_phases || agreed.phase_ids_.contains(name);
    agreed.add_phase(fits ? name : other_phases);
  }

  using Key = std::tuple<PhaseId, Part, Activity::Kind, SiteId, std::string>;
  std::vector<Key> keys;
  for (const Entry& entry : entries_) {
    const std::string& name = phase_names_[entry.phase];
    const PhaseId phase =
        entry.phase == no_phase ? no_phase : agreed.add_phase(agreed.phase_ids_.contains(name) ? name : other_phases);
    keys.emplace_back(phase, entry.part, entry.activity.kind, entry.activity.site, entry.activity.name);
  }
  const auto number_of = [&agreed](const Key& key) {
    const auto& [phase, part, kind, site, name] = key;
    return agreed.in_phase(part == Part::unrecorded ? unrecorded : agreed.add(kind, part, name, site), phase);
  };
  for (const Key& key : workers.all_reduce(std::set(keys.begin(), keys.end()), unite)) number_of(key);
  std::vector<ActivityId> numbers(keys.size());
  std::ranges::transform(keys, numbers.begin(), number_of);
  *this = std::move(agreed);
  return numbers;
}

}  // namespace hpctrace::analysis::waits
