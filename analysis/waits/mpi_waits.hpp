// Tells whom each MPI call had to wait for, as messages, collectives and epochs are matched.
#pragma once

#include "analysis/waits/call_waits.hpp"

namespace hpctrace::analysis::waits {

class MpiWaits final : public Analysis, TrafficListener {
 public:
  explicit MpiWaits(Pass& pass);

  void trade() override { calls_.trade(); }
  // MPI_Finalize is a barrier of all ranks.
  void finish() override;

  Run& run;

 private:
  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const OperationPtr> parts) override;
  void on_gathering(std::span<const OperationPtr> parts) override;
  void on_epoch(int rank, const Call& waiting, int peer, const Call& awaited) override;
  void on_remote_access(int rank, const Call& call, int target) override;

  bool note_arrivals(std::span<const OperationPtr> parts);
  void wait_for_progress(const Operation& waiting, const Operation& peer);
  void wait_for_members_progress(std::span<const OperationPtr> parts);
  void wait_for_those_in_time(int rank, const Call& call, WaitKind kind);
  void wait_for_forwarder(const Operation& part, Time needed_came);
  void wait_in_part(const Operation& part, Moment release);
  void wait_until_last(const Operation& part, bool needs_all);
  void wait_in_scan(std::span<const OperationPtr> parts);
  [[nodiscard]] std::optional<Moment> last_arrival_by(Time time) const;

  const Timelines& timelines_;
  trace::Workers& workers_;
  CallWaits calls_;
  std::vector<Moment> arrivals_;  // At the current collective, in time order.
};

}  // namespace hpctrace::analysis::waits
