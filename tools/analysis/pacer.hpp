// Keeps the workers of a team level in trace time while they read, so that few operations wait for their other end.
// They meet after each round of so many events, and one that is well ahead sits rounds out.
#pragma once

#include <functional>

#include "tools/team/team.hpp"
#include "tools/trace/event.hpp"

namespace hpctrace::analysis {

class Pacer final : public trace::EventSink {
 public:
  // `trade` is called at each meeting.
  Pacer(team::Team& team, std::size_t round, std::function<void()> trade)
      : team_(team), round_(round), left_(round), trade_(std::move(trade)) {}

  void add(const trace::Event& event) override {
    earliest_ = std::min(earliest_, event.time);
    if (--left_ == 0) [[unlikely]]
      end_round(std::exchange(earliest_, trace::never));
  }

  // Returns once all have read all.
  void finish() {
    while (meet(trace::never) != trace::never) {
    }
  }

  // Rising. From one to the next, no worker has more than a few rounds of events.
  [[nodiscard]] const std::vector<trace::Time>& milestones() const { return milestones_; }

 private:
  void end_round(trace::Time reached) {
    left_ = round_;
    reached = std::max(reached, reached_);
    while (meet(reached) < reached_) {
    }
    reached_ = reached;
  }

  // Returns how far the slowest has come.
  trace::Time meet(trace::Time reached) {
    trade_();
    const trace::Time slowest = std::ranges::min(team_.share(reached));
    if (slowest != trace::never && (milestones_.empty() || slowest > milestones_.back()))
      milestones_.push_back(slowest);
    return slowest;
  }

  team::Team& team_;
  std::size_t round_;
  std::size_t left_;
  std::function<void()> trade_;
  trace::Time earliest_ = trace::never;  // In this round.
  trace::Time reached_ = trace::Time::min();
  std::vector<trace::Time> milestones_;
};

}  // namespace hpctrace::analysis
