// Goes back through one worker's timelines, a window at a time. It gives each wait with its shares, and
// tallies all that it passes.
#pragma once

#include "analysis/waits/comparison.hpp"
#include "analysis/waits/tally.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis::waits {

class WaitSweep {
 public:
  // Waits after the selection get no shares. One that goes on over its end is given in two parts.
  WaitSweep(const Run& run, trace::Workers& workers, const trace::Partition& partition, Comparison& comparison,
            const Selection& selection);

  // With the other workers. Each window ends where the last began, and the selection ends inside none.
  // `waits` is empty, and lends its memory.
  Waits find(Window window, Waits waits);
  [[nodiscard]] std::vector<Tally> tallies() const;

 private:
  struct Sweep {
    const Timeline* timeline;
    Rewind piece;
    Tallies tallies{};
  };
  // A wait whose partner is another worker's.
  struct Deferred {
    const Timeline* waiter;
    Rewind piece;
    std::size_t node;
  };
  struct Partner {
    std::vector<Deferred> waits;
    std::size_t reach = 64;
  };
  using Requests = std::vector<std::vector<Excerpt::Request>>;  // By worker.

  void start_from(Time time);
  void share_out(const Sweep& sweep, Waits& waits);
  bool follows_first_worker(Waits& waits);
  void take_shares(WaitNode& node, Waits& waits);
  [[nodiscard]] Requests next_requests() const;
  trace::PackBuffers answer(const Requests& requests);
  void compare_deferred(ThreadId thread, const Excerpt& excerpt, Waits& waits);

  const Run& run_;
  trace::Workers& workers_;
  const trace::Partition& partition_;
  Comparison& comparison_;
  const Selection& selection_;
  std::vector<Sweep> sweeps_;
  std::vector<WaitNode> sleeps_;  // In this window, of the last thread 1 that has any.
  std::map<ThreadId, Partner> partners_;
};

}  // namespace hpctrace::analysis::waits
