#include "analysis/waits/breakdowns.hpp"

#include <ranges>

namespace hpctrace::analysis::waits {
namespace {

constexpr std::size_t most_causes_of_phase = 16;
constexpr std::size_t most_phases_with_causes = 32;

template <class Key>
SumsByActivity grouped(const SumsByActivity& sums, const Activities& activities, Key Activities::Entry::* key) {
  SumsByActivity groups;
  for (const auto& [activity, own] : sums) add_sums(groups[activities[activity].*key], own);
  return groups;
}

PhaseId phase_id(const Activities& activities, const Phase& phase) {
  return static_cast<PhaseId>(std::ranges::find(activities.phase_names(), phase.name) -
                              activities.phase_names().begin());
}

Weight total_in(const OriginSums& sums) {
  Weight all;
  for (const auto& [origin, weight] : sums) all += weight;
  return all;
}

Weight total_in(const SumsByActivity& sums) {
  Weight all;
  for (const auto& [activity, own] : sums) all += total_in(own);
  return all;
}

// The share of their time in which threads that want a core have none.
double queueing_in(const SumsByActivity& sums) {
  const Weight all = total_in(sums);
  return to_seconds(all.run_queue) / to_seconds(std::max(all.cpu + all.run_queue, Time(1)));
}

// A call that yields its core takes little CPU time, so the samples that tell of its waiting fall elsewhere.
Time without_core_in_call(const OriginSums& sums, const Activity& call, Time time, double queueing) {
  const Weight own = total_in(sums);
  const Time likely = call.name.starts_with("MPI_File") ? Time{} : std::chrono::round<Time>(time * queueing);
  return std::clamp(time - own.time(), Time{}, std::max(own.run_queue, likely));
}

void explain_causes(Diagnosis& diagnosis, const Activities& activities, const FunctionExcess& excess) {
  std::vector<Cause*> asking;
  std::vector<FunctionExcess::Question> questions;
  const auto ask = [&](std::vector<Cause>& causes, std::size_t most, bool is_idling, std::optional<PhaseId> phase) {
    for (Cause& cause : causes | std::views::take(most)) {
      asking.push_back(&cause);
      questions.push_back({cause.thread, {activities.id_of(cause.activity)}, phase, !is_idling, is_idling, cause.time});
    }
  };
  ask(diagnosis.causes, Cause::most_explained, false, std::nullopt);
  ask(diagnosis.idle_causes, Cause::most_explained, true, std::nullopt);
  for (Phase& phase : diagnosis.phases | std::views::take(most_phases_with_causes))
    ask(phase.causes, most_causes_of_phase, false, phase_id(activities, phase));
  std::vector<Breakdown> answers = excess.answer(questions);
  for (std::size_t index = 0; index < asking.size(); ++index) asking[index]->breakdown = std::move(answers[index]);
}

}  // namespace

void add_breakdowns(Diagnosis& diagnosis, const Activities& activities, const Catalog& catalog,
                    const FunctionExcess& excess, const SumsByActivity& selected, const SumsByActivity& on_path) {
  diagnosis.is_sampled = true;
  explain_causes(diagnosis, activities, excess);

  CriticalPath& path = diagnosis.critical_path;
  SumsByActivity by_line = grouped(on_path, activities, &Activities::Entry::plain);
  const double queueing = queueing_in(selected);
  for (CriticalPath::Line& line : path.lines) {
    const OriginSums& sums = by_line[activities.id_of(line.activity)];
    line.breakdown = breakdown_of(sums, catalog, line.time);
    if (line.activity.kind == Activity::Kind::call)
      line.breakdown.without_core = without_core_in_call(sums, line.activity, line.time, queueing);
  }
  OriginSums whole;
  for (const auto& [activity, sums] : on_path) add_sums(whole, sums);
  path.breakdown = breakdown_of(whole, catalog, path.length);

  SumsByActivity by_call = grouped(selected, activities, &Activities::Entry::plain);
  for (Overhead& overhead : diagnosis.overheads)
    overhead.without_core =
        without_core_in_call(by_call[activities.id_of(overhead.activity)], overhead.activity, overhead.time, queueing);

  SumsByActivity work = selected;
  std::erase_if(work, [&](const auto& entry) { return activities[entry.first].part != Part::work; });
  const Weight at_work = total_in(work);
  diagnosis.work_without_core = std::clamp(diagnosis.parts.work - at_work.time(), Time{}, at_work.run_queue);
  SumsByActivity by_phase = grouped(work, activities, &Activities::Entry::phase);
  for (Phase& phase : diagnosis.phases)
    phase.breakdown = breakdown_of(by_phase[phase_id(activities, phase)], catalog, phase.parts.work);
}

}  // namespace hpctrace::analysis::waits
