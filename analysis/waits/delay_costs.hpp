// Follows the cost of each wait back to the work that started it.
//
// A wait costs its own length, and what later waits pass on to it. Once all of those have had their turn, it shares
// that out. Costs are whole nanoseconds, so none is lost, and the order of adding makes no difference.
#pragma once

#include "analysis/waits/delay_graph.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis::waits {

// Thread time.
struct Cost {
  Time waiting{};
  Time idling{};

  [[nodiscard]] Time total() const { return waiting + idling; }
  void operator+=(const Cost& more) {
    waiting += more.waiting;
    idling += more.idling;
  }
};

// The cost of one activity on one thread.
struct Delay {
  // Where one wait cost most.
  struct Worst {
    Time cost{};
    Span span;

    void keep_worse(const Worst& other) {
      if (std::tuple(other.cost, span.begin, span.end) > std::tuple(cost, other.span.begin, other.span.end))
        *this = other;
    }
  };

  ActivityId activity = Activities::unrecorded;
  // By the kind of wait that it caused itself. The last is `until_fork`.
  std::array<Cost, wait_kinds + 1> costs{};
  Worst worst;  // Its span names the thread.
};

// A wait with its whole cost, of which some has gone to the late thread's own activities.
struct Charge {
  Span wait;
  ThreadId late;
  ActivityId activity = Activities::unrecorded;
  Time since{};
  Time excess{};  // More than 0.
  Cost cost;
};

// For the waits in the selection. Their causes may lie on any rank, and before its window.
class DelayCosts {
 public:
  DelayCosts(DelayGraph& graph, trace::Workers& workers, const Homes& homes, const Selection& selection)
      : graph_(graph), workers_(workers), homes_(homes), selection_(selection), carried_(graph.lanes().size()) {}

  // With the other workers, for the window that the graph holds.
  void settle();
  // Whether any cost is still on its way to an earlier window.
  [[nodiscard]] bool carries_any() const;
  // One thread and activity may have a delay on several workers.
  [[nodiscard]] std::vector<Delay> delays() const;

  bool keeps_charges = false;
  std::vector<Charge> charges;  // Of the last window.

 private:
  struct Account {
    Cost cost;
    std::uint32_t awaited = 0;  // Shares that later waits still owe it.
  };
  // To a wait of another home.
  struct Payment {
    ThreadId thread;
    Time end;
    Cost cost;
  };

  void open_accounts();
  void count_awaited();
  bool pay_other_homes();
  bool break_cycle();
  void share_out(std::size_t node);
  void pay(const Payment& payment);
  void charge(const WaitNode& node, const Share& share, Cost cost);
  [[nodiscard]] std::size_t find(const DelayGraph::Lane& lane, Time end) const;

  DelayGraph& graph_;
  trace::Workers& workers_;
  const Homes& homes_;
  const Selection& selection_;
  std::vector<Account> accounts_;  // By node.
  std::vector<std::size_t> ready_;
  trace::PackBuffers payments_;
  bool has_payments_ = false;
  std::vector<std::map<Time, Cost>> carried_;  // By lane, and the end of a wait before this window.
  NumberMap<NumberMap<Delay>> delays_;         // By thread and activity.
};

}  // namespace hpctrace::analysis::waits
