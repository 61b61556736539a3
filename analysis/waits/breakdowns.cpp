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
  for (CriticalPath::Line& line : path.lines)
    line.breakdown = breakdown_of(by_line[activities.id_of(line.activity)], catalog, line.time);
  OriginSums whole;
  for (const auto& [activity, sums] : on_path) add_sums(whole, sums);
  path.breakdown = breakdown_of(whole, catalog, path.length);

  SumsByActivity by_call = grouped(selected, activities, &Activities::Entry::plain);
  for (Overhead& overhead : diagnosis.overheads)
    overhead.without_core =
        breakdown_of(by_call[activities.id_of(overhead.activity)], catalog, overhead.time).without_core;

  SumsByActivity work = selected;
  std::erase_if(work, [&](const auto& entry) { return activities[entry.first].part != Part::work; });
  for (const auto& [activity, sums] : work) {
    for (const auto& [origin, weight] : sums) diagnosis.work_without_core += weight.run_queue;
  }
  diagnosis.work_without_core = std::min(diagnosis.work_without_core, diagnosis.parts.work);
  SumsByActivity by_phase = grouped(work, activities, &Activities::Entry::phase);
  for (Phase& phase : diagnosis.phases)
    phase.breakdown = breakdown_of(by_phase[phase_id(activities, phase)], catalog, phase.parts.work);
}

}  // namespace hpctrace::analysis::waits
