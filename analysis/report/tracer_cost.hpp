// Estimates what recording cost the selected threads.
#pragma once

#include "analysis/model/selection.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis {

class TracerCost final : public trace::EventSink {
 public:
  explicit TracerCost(const Selection& selection) : selection_(selection), takes_all_(selection.is_everything()) {}

  void add(const trace::Event& event) override {
    if (!takes_all_ && (!selection_.has_time(event.time) || !selection_.has_rank(event.rank))) return;
    ++sums_.records;
    if (!event.type->has_duration) [[likely]]
      return;
    // A failed poll reads the clock twice, as a recorded call does.
    if (event.type->name == "failed_polls") sums_.records += 2 * event.bits("count");
    if (event.type->name == "buffer_wait") sums_.held_up += event.bits("duration");
  }

  // Of all workers.
  double seconds(const trace::Integrity& integrity, trace::Workers& workers) const {
    const Sums all = workers.all_reduce(sums_, [](Sums& sums, const Sums& more) {
      sums.records += more.records;
      sums.held_up += more.held_up;
    });
    // Typical of an x86-64 server: half of what a call's two events add to it.
    constexpr double buffered_record = 25e-9;
    constexpr double direct_record = 190e-9;
    return 1e-9 * static_cast<double>(all.held_up) +
           static_cast<double>(all.records) * (integrity.transport == "direct" ? direct_record : buffered_record);
  }

 private:
  struct Sums {
    std::uint64_t records = 0;
    std::uint64_t held_up = 0;  // In nanoseconds.
  };

  const Selection& selection_;
  bool takes_all_;
  Sums sums_;
};

}  // namespace hpctrace::analysis
