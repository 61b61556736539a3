// Follows each rank's epochs on its windows. A post and a complete become a message without data to each rank of the
// group, and a lock's epoch one to its target, so that they travel and are matched as messages are.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "trace/matching/call_form.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::trace {

class OneSided {
 public:
  // Those of a call on a window.
  struct Arguments {
    Resource window;
    int target = nobody;  // A world rank.
    bool is_exclusive = false;
    Group group;  // Of a post or a start.
  };

  // `emit` takes operations that are over.
  OneSided(const Listeners& listeners, std::function<void(const Operation&)> emit)
      : listeners_(listeners), emit_(std::move(emit)) {}

  // One that has succeeded.
  void add(int rank, const mpi::Meaning& meaning, const Call& call, const Arguments& arguments);

 private:
  struct Lock {
    Call longest;
    bool is_exclusive = false;
  };
  struct Window {
    Group origins;  // Of its exposure.
    Group targets;  // Of its access.
    Call start;
    Call longest;  // Since the start.
    bool is_passive = false;
    std::map<int, Lock> locks;  // By target.
    std::set<int> unflushed;
  };

  void add_active(Window& window, Operation part, mpi::Sync sync, const Group& group);
  void add_passive(Window& window, int rank, const Call& call, const mpi::Meaning& meaning, const Arguments& arguments);
  void emit_for_each(const Group& peers, Operation::Kind kind, mpi::Sync sync, Operation part) const;
  void tell_access(int rank, const Call& call, int target) const;

  const Listeners& listeners_;
  std::function<void(const Operation&)> emit_;
  std::map<std::tuple<int, const Communicator*, std::uint64_t>, Window> windows_;  // By rank and window.
};

// Finds who held the lock that each epoch waited for. It keeps every epoch, as they come in no order.
class LockMatcher {
 public:
  // `posted` is the epoch's longest call, `completed` its unlock, and the tag is 1 if it is exclusive.
  void add(const Operation& epoch);
  void finish(const Listeners& listeners);

 private:
  struct Epoch {
    int rank;
    bool is_exclusive;
    Call longest;
    Call unlock;
  };

  static const Epoch* holder_before(const Epoch& epoch, const std::vector<const Epoch*>& rivals);

  std::map<std::tuple<const Communicator*, std::uint64_t, int>, std::vector<Epoch>> epochs_;  // By window and target.
};

}  // namespace hpctrace::trace
