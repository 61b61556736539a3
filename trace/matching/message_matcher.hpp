// Pairs sends with receives, by MPI's rule that messages do not overtake each other: on one communicator, from one
// rank to another and with one tag, the n-th send posted goes to the n-th receive posted.
#pragma once

#include <functional>

#include "trace/matching/operation.hpp"

namespace hpctrace::trace {

class MessageMatcher {
 public:
  explicit MessageMatcher(const Listeners& listeners) : listeners_(listeners) {}

  void post(const OperationPtr& operation);
  // It is no longer pending. A receive with a wildcard has its real source and tag by now, where they are known.
  void settle(const OperationPtr& operation);
  // `is_partial` tells the ranks of which not all traffic is known.
  void finish(const std::function<bool(int)>& is_partial);

  // Sends that nobody received, and receives that nobody sent.
  [[nodiscard]] std::uint64_t unmatched() const { return unmatched_; }
  // Messages whose other end was not recorded, or cannot be told.
  [[nodiscard]] std::uint64_t unknown() const { return unknown_; }
  // After `finish`: those for which no receive was posted.
  [[nodiscard]] const std::vector<OperationPtr>& spare_sends() const { return spare_sends_; }

 private:
  struct ChannelKey {
    const Communicator* communicator;
    int from;
    int to;
    int tag;
    std::uint64_t set_up;
    bool operator==(const ChannelKey&) const = default;
  };
  struct ChannelHash {
    std::size_t operator()(const ChannelKey& key) const;
  };
  struct Side {
    std::vector<OperationPtr> queue;
    std::size_t head = 0;

    [[nodiscard]] bool empty() const { return head == queue.size(); }
    [[nodiscard]] Operation& front() const { return *queue[head]; }
    void take(std::uint64_t repeats);
  };
  struct Channel {
    Side sends;
    Side receives;

    bool is_doubtful = false;
  };
  // One rank's receives on one communicator whose channel is not known.
  struct Inbox {
    std::map<std::uint64_t, OperationPtr> wildcards;  // Pending, by sequence.
    // Those that will never be known: the sequence of the first, by source and tag.
    std::map<std::pair<int, int>, std::uint64_t> unresolved;
    std::vector<ChannelKey> waiting;  // Channels held up by a wildcard.
  };

  static ChannelKey key_of(const Operation& operation);
  void enqueue(const OperationPtr& operation);
  void advance(const ChannelKey& key, bool at_end = false);
  bool waits_for_wildcard(const ChannelKey& key, Channel& channel, bool at_end);
  void pair_fronts(Channel& channel);
  void count_left_over(const OperationPtr& operation, bool cannot_know);

  const Listeners& listeners_;
  std::unordered_map<ChannelKey, Channel, ChannelHash> channels_;
  std::map<std::pair<const Communicator*, int>, Inbox> inboxes_;
  std::vector<OperationPtr> spare_sends_;
  std::uint64_t sequence_ = 0;
  std::uint64_t unmatched_ = 0;
  std::uint64_t unknown_ = 0;
};

}  // namespace hpctrace::trace
