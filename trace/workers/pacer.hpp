// Keeps the workers of a group level in trace time while they read, so that few operations wait for their other end.
// They meet after each round of so many events, and one that is well ahead sits rounds out.
#pragma once

#include <functional>

#include "trace/model/event.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

class Pacer final : public EventSink {
 public:
  // `trade` is called at each meeting.
  Pacer(Workers& workers, std::size_t round, std::function<void()> trade)
      : workers_(workers), round_(round), left_(round), trade_(std::move(trade)) {}

  void add(const Event& event) override {
    earliest_ = std::min(earliest_, event.time);
    if (--left_ == 0) [[unlikely]]
      end_round(std::exchange(earliest_, never));
  }

  // Returns once all have read all.
  void finish() {
    while (meet(never) != never) {
    }
  }

  // Rising. From one to the next, no worker has more than a few rounds of events.
  [[nodiscard]] const std::vector<Time>& milestones() const { return milestones_; }

 private:
  void end_round(Time reached) {
    left_ = round_;
    reached = std::max(reached, reached_);
    while (meet(reached) < reached_) {
    }
    reached_ = reached;
  }

  // Returns how far the slowest has come.
  Time meet(Time reached) {
    trade_();
    const Time slowest = std::ranges::min(workers_.all_gather(reached));
    if (slowest != never && (milestones_.empty() || slowest > milestones_.back())) milestones_.push_back(slowest);
    return slowest;
  }

  Workers& workers_;
  std::size_t round_;
  std::size_t left_;
  std::function<void()> trade_;
  Time earliest_ = never;  // In this round.
  Time reached_ = Time::min();
  std::vector<Time> milestones_;
};

}  // namespace hpctrace::trace
