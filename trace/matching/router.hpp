// Carries operations to the worker that matches them. A send goes to the worker of its receiver. The parts of a
// collective go to the worker of one member, and the members take turns.
#pragma once

#include <unordered_set>

#include "trace/matching/collective_matcher.hpp"
#include "trace/matching/message_matcher.hpp"
#include "trace/model/catalog.hpp"
#include "trace/workers/partition.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

class Router {
 public:
  // All workers' catalogs must number the event types alike.
  Router(Workers& workers, const Partition& partition, const Catalog& catalog)
      : workers_(workers), partition_(partition), catalog_(catalog), routes_(workers.size()) {}

  [[nodiscard]] Workers& workers() const { return workers_; }
  [[nodiscard]] bool takes(const Operation& operation) const {
    return workers_.size() > 1 && destination(operation) != workers_.index();
  }

  // For what it takes. A collective's part is only settled.
  void post(const OperationPtr& send);
  void settle(const OperationPtr& operation);
  // When the trace has ended: sends that never completed have still changed since they were posted.
  void resend_pending();

  // Exchanges all that has gathered, and hands what arrives to the matchers.
  void deliver(Communicators& communicators, MessageMatcher& messages, CollectiveMatcher& collectives);

 private:
  // To and from one other worker.
  struct Route {
    std::vector<OperationPtr> outgoing;
    std::unordered_set<const Communicator*> described;
    // Pending sends by the sender's sequence number: ours there, and our copies of theirs.
    std::map<std::uint64_t, OperationPtr> abroad;
    std::unordered_map<std::uint64_t, OperationPtr> copies;
  };

  [[nodiscard]] std::size_t destination(const Operation& operation) const;
  static void pack(Route& route, const OperationPtr& operation, PackBuffer& buffer);
  Operation unpack(PackBuffer& buffer, Communicators& communicators);
  static void receive_send(Route& route, const Operation& send, MessageMatcher& messages);

  Workers& workers_;
  const Partition& partition_;
  const Catalog& catalog_;
  std::vector<Route> routes_;
  std::uint64_t sends_ = 0;
  std::set<std::string> collective_names_;
};

}  // namespace hpctrace::trace
