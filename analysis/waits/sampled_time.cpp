#include "analysis/waits/sampled_time.hpp"

namespace hpctrace::analysis::waits {

SumsByActivity gather_sums(SumsByActivity own, trace::Workers& workers) {
  SumsByActivity all;
  for (const SumsByActivity& some : workers.gather(std::move(own))) {
    for (const auto& [activity, sums] : some) add_sums(all[activity], sums);
  }
  return all;
}

std::size_t SampledTime::Thread::count_until(Time time) const {
  return last_count = partition_point_near(last_count, entries.size(),
                                           [&](std::size_t index) { return entries[index].time <= time; });
}

std::uint32_t SampledTime::number_of(const Origin& origin) {
  const auto [entry, is_new] = numbers_.try_emplace(origin, static_cast<std::uint32_t>(origins_.size()));
  if (is_new) origins_.push_back(&entry->first);
  return entry->second;
}

void SampledTime::add(const Sample& sample) {
  Entry entry{.time = sample.time, .length = sample.weight(), .run_queue = sample.run_queue};
  entry.origin = number_of(sample.origin) & INT32_MAX;
  entry.is_blocked = sample.blocked > Time{} ? 1 : 0;
  PagedVector<Entry>& entries = threads_.try_emplace(sample.thread, run_.pool).first->second.entries;
  // Blocked time without a place lies anywhere since the last sample.
  if (entry.is_blocked == 0 || sample.is_programs) entries.push_back(entry);
}

SumsByActivity SampledTime::place(const Selection& selection) {
  const std::uint32_t nowhere = number_of({});
  SumsByActivity selected;
  for (auto& [id, thread] : threads_) {
    const Timeline* timeline = run_.find(id);
    if (timeline == nullptr) continue;
    for (std::size_t index = 0; index < thread.entries.size(); ++index) {
      Entry entry = thread.entries[index];
      const Rewind piece(run_, *timeline, entry.time);
      if (piece->end != entry.time || piece->is_wait) continue;
      entry.activity = piece->activity;
      if (run_.activities[entry.activity].part != Part::work) entry.origin = nowhere & INT32_MAX;
      if (entry.is_blocked != 0) entry.length = std::min(entry.length, entry.time - timeline->begin());
      thread.entries.edit(index) = entry;
      if (entry.is_blocked == 0) ++thread.counts[entry.activity][*origins_[entry.origin]];
    }
    if (!selection.has_rank(id.rank) || timeline->is_helper) continue;
    each_in({id, selection.from, selection.to}, [&](ActivityId activity, const Origin& origin, const Weight& weight) {
      selected[activity][origin] += weight;
    });
  }
  return selected;
}

const SampledTime::Counts& SampledTime::counts(ThreadId thread) const {
  static const Counts none;
  const auto found = threads_.find(thread);
  return found != threads_.end() ? found->second.counts : none;
}

}  // namespace hpctrace::analysis::waits
