// Adds the waits of MPI calls to the timelines, as their messages and collectives are matched.
#pragma once

#include "analysis/waits/timelines.hpp"

namespace hpctrace::analysis::waits {

class MpiWaits final : public Analysis, TrafficListener {
 public:
  explicit MpiWaits(Pass& pass);

  // Hands the waits that were found to the workers that have their timelines.
  void trade() override;
  // MPI_Finalize is a barrier of all ranks.
  void finish() override;

  Run& run;

 private:
  // A call could not end before `release`.
  struct Order {
    ThreadId thread;
    Time enter;
    Time exit;
    Moment release;
    WaitKind kind;
    bool is_for_probe = false;  // It is about the probe before that call, if there is one.
  };

  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const OperationPtr> parts) override;
  void wait(int rank, const Call& call, WaitKind kind, Moment release);
  void wait_in_part(const Operation& part, Moment release);
  void wait_until_last(const Operation& part, bool needs_all);
  void wait_in_scan(std::span<const OperationPtr> parts);
  [[nodiscard]] std::optional<Moment> last_arrival_by(Time time) const;

  void carry_out(const Order& order);
  void add_with_polls(Timeline& timeline, std::size_t segment, WaitKind kind, Moment release);
  [[nodiscard]] std::optional<std::size_t> segment_of(const Timeline& timeline, Time enter, Time exit) const;
  [[nodiscard]] std::optional<std::size_t> call_before(const Timeline& timeline, std::size_t segment) const;

  const Timelines& timelines_;
  const Activities& activities_;
  trace::Workers& workers_;
  const trace::Partition& partition_;
  trace::PackBuffers orders_;
  std::vector<Moment> arrivals_;  // At the current collective, in time order.
};

}  // namespace hpctrace::analysis::waits
