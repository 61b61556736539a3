// Keeps the workers level in trace time while they read, so that few operations wait for their other end.
// They synchronise after each round of so many events, and one that is well ahead sits rounds out.
#pragma once

#include <functional>

#include "core/support/progress.hpp"
#include "trace/model/event.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

class Pacer final : public EventSink {
 public:
  // `exchange` is called after each round.
  Pacer(Workers& workers, std::size_t round, std::function<void()> exchange)
      : workers_(workers), round_(round), left_(round), exchange_(std::move(exchange)) {}

  void add(const Event& event) override {
    earliest_ = std::min(earliest_, event.time);
    if (--left_ == 0) [[unlikely]]
      end_round(std::exchange(earliest_, never));
  }

  // Returns once all have read all.
  void finish() {
    while (synchronise(never) != never) {
    }
  }

  // Rising. From one to the next, no worker has more than a few rounds of events.
  [[nodiscard]] const std::vector<Time>& milestones() const { return milestones_; }

 private:
  void end_round(Time reached) {
    Progress::advance(round_);
    left_ = round_;
    reached = std::max(reached, reached_);
    while (synchronise(reached) < reached_) {
    }
    reached_ = reached;
  }

  // Returns how far the slowest has come.
  Time synchronise(Time reached) {
    exchange_();
    const Time slowest(workers_.min(reached.count()));
    if (slowest != never && (milestones_.empty() || slowest > milestones_.back())) milestones_.push_back(slowest);
    return slowest;
  }

  Workers& workers_;
  std::size_t round_;
  std::size_t left_;
  std::function<void()> exchange_;
  Time earliest_ = never;  // In this round.
  Time reached_ = Time::min();
  std::vector<Time> milestones_;
};

}  // namespace hpctrace::trace
