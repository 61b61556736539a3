// Adds the stalls of MPI calls to the timelines, as their messages and collectives are matched.
#pragma once

#include "analysis/waits/timeline.hpp"
#include "trace/matching/operation.hpp"
#include "trace/workers/partition.hpp"

namespace hpctrace::analysis::waits {

class MpiStalls final : public TrafficListener {
 public:
  MpiStalls(Run& run, trace::Workers& workers, const trace::Partition& partition)
      : run_(run), activities_(run.activities), workers_(workers), partition_(partition), orders_(workers.size()) {}

  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const OperationPtr> parts) override;
  // With the other workers: hands over the stalls that were found for their ranks.
  void trade();
  // The same at the end. MPI_Finalize is a barrier of all ranks.
  void finish(const std::map<int, Call>& finalizations);

 private:
  struct Order {
    ThreadId thread;
    Time enter;
    Time exit;
    Moment release;
    WaitKind kind;
  };

  void carry_out(const Order& order);
  std::optional<std::size_t> segment_of(const Timeline& timeline, Time enter, Time exit) const;
  std::optional<std::size_t> call_before(const Timeline& timeline, std::size_t segment) const;
  void stall(int rank, const Call& call, WaitKind kind, Moment release);
  void stall_with_polls(Timeline& timeline, std::size_t segment, WaitKind kind, Moment release);
  void stall_probe(const Operation& receive, Moment sent);
  void stall_part(const Operation& part, Moment release);
  void stall_until_last(const Operation& part, bool needs_all);
  void stall_scan(std::span<const OperationPtr> parts);
  [[nodiscard]] std::optional<Moment> last_arrival_by(Time time) const;

  Run& run_;
  const Activities& activities_;
  trace::Workers& workers_;
  const trace::Partition& partition_;
  trace::PackBuffers orders_;
  std::vector<Moment> arrivals_;  // At the current collective, in time order.
};

}  // namespace hpctrace::analysis::waits
