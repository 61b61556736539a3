// One rank's part in a message or a collective, from the call that posts it to the call that completes it.
#pragma once

#include <memory>

#include "core/events/mpi_meanings.hpp"
#include "trace/matching/communicators.hpp"
#include "trace/model/recycler.hpp"

namespace hpctrace::trace {

struct Call {
  const Type* type = nullptr;  // Of its _enter. Null for a call that was not recorded, or never came.
  std::uint32_t thread = 0;
  SiteId site = unknown_site;
  Time enter = never;
  Time exit = never;
  bool is_poll = false;  // Then failed ones may have waited before it.
};

struct Operation {
  enum class Kind : std::uint8_t { send, receive, collective };
  enum class State : std::uint8_t {
    pending,
    done,
    unseen,     // Over, but the trace does not say how: it was freed, or its completion was not recorded.
    truncated,  // A receive that took a message and failed.
    withdrawn,  // Cancelled, or failed before it took part.
  };

  Kind kind = Kind::send;
  State state = State::pending;
  bool is_hidden = false;    // By a filter or a pause. It still has its place in the order.
  bool is_skipped = false;   // It lies outside the window that is read, and an index has counted it. It has no calls.
  bool is_doubtful = false;  // Its place in the order is not known.
  bool trusts_status = true;
  bool is_cancelling = false;
  bool is_shared = false;    // Several threads post on its channel, so MPI promises no order.
  bool is_abroad = false;    // Another worker has a copy of it that is still pending.
  bool has_partner = false;  // Known for all once the trace has ended.
  // These four are from its function's mpi::Meaning.
  bool is_buffered = false;
  bool has_counts = false;
  mpi::Pattern pattern = mpi::Pattern::none;
  mpi::Sync sync = mpi::Sync::none;  // Then it moves no data, and only orders ranks.

  int rank = 0;
  Membership in;
  int peer = nobody;  // A world rank. For a collective, the root.
  int tag = 0;
  // Partitioned messages and persistent collectives pair by the order of their set-up, and calls that only order
  // ranks within their Resource::series. 0 for all others.
  std::uint64_t set_up = 0;
  std::uint64_t sequence = 0;
  std::uint64_t posted_channel = 0;  // A hash of what it asked for, wildcards included.
  std::uint64_t repeats = 1;         // A hidden or skipped one stands for many.
  std::uint64_t sent_bytes = 0;
  std::uint64_t received_bytes = 0;
  std::string_view collective;  // Without MPI_ and the marks of its form: "Bcast".

  Call posted;
  Call completed;  // The same call, if it blocks.

  [[nodiscard]] bool is_pending() const { return state == State::pending; }
  [[nodiscard]] bool moves_data() const { return sync == mpi::Sync::none; }
  [[nodiscard]] bool has_wildcard() const { return peer == wildcard || tag == wildcard; }
  [[nodiscard]] bool accepts(int source, int with_tag) const {
    return (peer == wildcard || peer == source) && (tag == wildcard || tag == with_tag);
  }
};

using OperationPtr = std::shared_ptr<Operation>;

inline OperationPtr copy_of(const Operation& operation) {
  return std::allocate_shared<Operation>(Recycler<Operation>(), operation);
}

// Told of each match once all its parts are over. Matches do not come in time order.
class TrafficListener {
 public:
  virtual ~TrafficListener() = default;
  // `is_ordered` is false where several threads share the channel, so that MPI itself promises no order.
  virtual void on_message(const Operation& /*send*/, const Operation& /*receive*/, bool /*is_ordered*/) {}
  // A send whose receive never came, was not recorded, or cannot be told.
  virtual void on_unreceived(const Operation& /*send*/) {}
  // One part for each member.
  virtual void on_collective(std::span<const OperationPtr> /*parts*/) {}
  // An operation that outlives the call that posts it, while that call is still open.
  virtual void on_request(const OperationPtr& /*operation*/) {}
  // Each recorded operation, matched or not, when it is over.
  virtual void on_operation(const Operation& /*operation*/) {}

  // The rest are of calls that only order ranks, which those above never get. A pause can shift such calls against
  // each other, so a call waited only for what came before its end.

  // A call that all members of a communicator, window or file make. One part for each.
  virtual void on_gathering(std::span<const OperationPtr> /*parts*/) {}
  // A one-sided call may have been unable to end before the peer entered its own: a post, a complete or an unlock.
  virtual void on_epoch(int /*rank*/, const Call& /*waiting*/, int /*peer*/, const Call& /*awaited*/) {}
  // A call that may need its target to be inside MPI. Told on the worker of `rank`.
  virtual void on_remote_access(int /*rank*/, const Call& /*call*/, int /*target*/) {}
};

using Listeners = std::vector<TrafficListener*>;

}  // namespace hpctrace::trace
