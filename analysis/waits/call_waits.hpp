// Puts the waits of MPI calls on their timelines, whichever worker has found them.
#pragma once

#include "analysis/waits/timelines.hpp"

namespace hpctrace::analysis::waits {

class CallWaits {
 public:
  // Stands for the thread that has initialised MPI.
  static constexpr std::uint32_t main_thread = UINT32_MAX;

  explicit CallWaits(Pass& pass);

  // The call could not end before `release`.
  void add(int rank, const Call& call, WaitKind kind, Moment release);
  // The same for the probe before that call, if there is one.
  void add_to_probe(int rank, const Call& call, Moment release);
  // The call may have needed the peer to be inside MPI at some time in (from, until].
  void add_progress(int rank, const Call& call, ThreadId peer, Time from, Time until);

  // With the other workers. The second once the timelines have ended.
  void trade();
  void finish();

 private:
  struct Order {
    enum class Step : std::uint8_t { call, probe, ask_peer };
    ThreadId thread;
    Step step;
    WaitKind kind;
    Time enter;
    Time exit;
    Moment release;  // In a question, the peer and the latest time.
    Time from{};
  };

  void send(const Order& order, int rank) { orders_[partition_.owner(rank)].put(order); }
  void carry_out(const Order& order);
  bool try_to_answer(const Order& question);
  [[nodiscard]] std::optional<std::size_t> segment_of(const Timeline& timeline, Time enter, Time exit) const;
  [[nodiscard]] std::optional<std::size_t> call_before(const Timeline& timeline, std::size_t segment) const;

  Timelines& timelines_;
  const Activities& activities_;
  trace::Workers& workers_;
  const trace::Partition& partition_;
  trace::PackBuffers orders_;
  // By peer and time: the questions about what its timeline does not reach yet.
  std::map<ThreadId, std::multimap<Time, Order>> questions_;
  bool has_ended_ = false;
};

}  // namespace hpctrace::analysis::waits
