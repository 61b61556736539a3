// Adds the stalls of MPI calls to the timelines, as their messages and collectives are matched.
#pragma once

#include "tools/analysis/waits/timeline_builder.hpp"

namespace hpctrace::analysis::waits {

class MpiStalls final : public TrafficListener {
 public:
  MpiStalls(TimelineBuilder& builder, const Activities& activities) : builder_(builder), activities_(activities) {}

  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const OperationPtr> parts) override;
  // MPI_Finalize is a barrier of all ranks.
  void finish();

 private:
  // When a rank reached its part.
  std::optional<Moment> arrival(int rank, const Call& call);
  std::optional<std::size_t> segment_of(const Timeline& timeline, const Call& call) const;
  std::optional<std::size_t> call_before(const Timeline& timeline, std::size_t segment) const;
  void stall(int rank, const Call& call, WaitKind kind, Moment release);
  void stall_with_polls(Timeline& timeline, std::size_t segment, WaitKind kind, Moment release);
  void stall_probe(const Operation& receive, Moment sent);
  void stall_part(const Operation& part, Moment release);
  void stall_until_last(const Operation& part, bool needs_all);
  void stall_scan(std::span<const OperationPtr> parts);
  [[nodiscard]] std::optional<Moment> last_arrival_by(Time time) const;

  TimelineBuilder& builder_;
  const Activities& activities_;
  std::vector<Moment> arrivals_;  // At the current collective, in time order.
};

}  // namespace hpctrace::analysis::waits
