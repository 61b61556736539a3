#include "output/html/labels.hpp"

#include "core/events/mpi_meanings.hpp"

namespace hpctrace::output::html {

Colour colour_of(const trace::Type& enter) {
  if (enter.is_core()) return Colour::unrecorded;
  if (enter.is_mpi()) return mpi::meaning_of(enter.stem).only_waits ? Colour::waiting : Colour::mpi;
  if (enter.waits_for_device ||
      enter.is(omp::barrier_enter, omp::taskwait_enter, omp::taskgroup_wait_enter, omp::lock_wait_enter))
    return Colour::waiting;
  const bool is_runtime =
      enter.is(omp::parallel_enter, omp::teams_enter, omp::reduction_enter, omp::target_enter, omp::target_data_enter);
  return is_runtime ? Colour::openmp : Colour::work;
}

std::pair<const Labels::Label*, LabelId> Labels::find(const Label& label) {
  const std::lock_guard guard(lock_);
  const bool is_refused = has_overflowed() && !ids_.contains(label);
  return add(is_refused ? Label{"(other names)", {}, label.colour} : label);
}

void Labels::restore(const std::vector<Label>& labels) {
  for (const Label& label : labels) add(label);
}

std::pair<const Labels::Label*, LabelId> Labels::add(const Label& label) {
  const auto [entry, is_new] = ids_.try_emplace(label, static_cast<LabelId>(ids_.size()));
  if (is_new) bytes_ += entry->first.name.size() + catalog_.site(entry->first.site).full().size() + sizeof(Label);
  return {&entry->first, entry->second};
}

std::vector<Labels::Label> Labels::all() const {
  const std::lock_guard guard(lock_);
  std::vector<Label> labels(ids_.size());
  for (const auto& [label, id] : ids_) labels[id] = label;
  return labels;
}

}  // namespace hpctrace::output::html
