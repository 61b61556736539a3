// The samples of one worker's threads, each with the activity in which it lies.
#pragma once

#include "analysis/functions/origin_sums.hpp"
#include "analysis/functions/samples.hpp"
#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

using SumsByActivity = std::map<ActivityId, OriginSums>;
// With the other workers: everyone's sums, for the root.
SumsByActivity gather_sums(SumsByActivity own, trace::Workers& workers);

class SampledTime {
 public:
  explicit SampledTime(Run& run) : run_(run) {}

  void add(const Sample& sample);
  [[nodiscard]] bool has_any() const { return !threads_.empty(); }
  // Once the timelines have all their waits. Returns the sums of the selection.
  SumsByActivity place(const Selection& selection);

  // Calls `take(activity, origin, weight)` for each sample in the span that lies in no wait.
  template <class Take>
  void each_in(const Span& span, const Take& take) const {
    const auto found = threads_.find(span.thread);
    if (found == threads_.end()) return;
    const Thread& thread = found->second;
    for (std::size_t index = thread.count_until(span.begin); index < thread.entries.size(); ++index) {
      const Entry entry = thread.entries[index];
      const Weight weight = entry.within(span);
      if (entry.time > span.end && weight.blocked == Time{}) break;
      if (entry.activity != Activities::unrecorded) take(entry.activity, *origins_[entry.origin], weight);
    }
  }
  // How many samples of CPU time the thread has, in the whole run.
  using Counts = std::map<ActivityId, std::map<Origin, std::uint64_t>>;
  [[nodiscard]] const Counts& counts(ThreadId thread) const;

 private:
  struct Entry {
    Time time{};
    Time length{};
    Time run_queue{};
    std::uint32_t origin : 31 = 0;
    std::uint32_t is_blocked : 1 = 0;
    ActivityId activity = Activities::unrecorded;

    // A sleep is recorded at its end, which may be after the span's.
    [[nodiscard]] Weight within(const Span& span) const {
      return is_blocked != 0 ? Weight{.blocked = overlap(time - length, time, span.begin, span.end)}
                             : Weight{length, {}, run_queue, 1};
    }
  };
  struct Thread {
    explicit Thread(PagePool& pool) : entries(pool) {}
    // Quick if the last call asked about a time nearby.
    [[nodiscard]] std::size_t count_until(Time time) const;

    PagedVector<Entry> entries;
    Counts counts;
    mutable std::size_t last_count = 0;
  };

  std::uint32_t number_of(const Origin& origin);

  Run& run_;
  std::map<ThreadId, Thread> threads_;
  std::map<Origin, std::uint32_t> numbers_;
  std::vector<const Origin*> origins_;
};

}  // namespace hpctrace::analysis::waits
