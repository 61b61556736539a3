// Estimates what recording cost the selected threads.
#pragma once

#include "tools/analysis/selection.hpp"

namespace hpctrace::analysis {

class TracerCost final : public trace::EventSink {
 public:
  explicit TracerCost(const Selection& selection) : selection_(selection), takes_all_(selection.is_everything()) {}

  void add(const trace::Event& event) override {
    if (!takes_all_ && (!selection_.has_time(event.time) || !selection_.has_rank(event.rank))) return;
    ++records_;
    if (!event.type->has_duration) [[likely]]
      return;
    // A failed poll reads the clock twice, as a recorded call does.
    if (event.type->name == "failed_polls") records_ += 2 * static_cast<double>(event.bits("count"));
    if (event.type->name == "buffer_wait") held_up_ += trace::to_seconds(trace::duration_of(event.bits("duration")));
  }

  [[nodiscard]] double seconds(const trace::Condition& condition) const {
    // Typical of an x86-64 server: half of what a call's two events add to it.
    constexpr double buffered_record = 25e-9;
    constexpr double direct_record = 190e-9;
    return held_up_ + records_ * (condition.transport == "direct" ? direct_record : buffered_record);
  }

 private:
  const Selection& selection_;
  bool takes_all_;
  double records_ = 0;
  double held_up_ = 0;
};

}  // namespace hpctrace::analysis
