// Pairs sends with receives, by MPI's rule that messages do not overtake each other: on one communicator, from one
// rank to another and with one tag, the n-th send posted goes to the n-th receive posted.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "trace/matching/one_sided.hpp"
#include "trace/matching/operation_queue.hpp"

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
  // After `finish`: those for which no receive was posted, in order for each receiver. Of each channel, the first few.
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
  struct Channel {
    OperationQueue sends;
    OperationQueue receives;

    bool is_doubtful = false;
  };
  // What a receive asked for: a source and a tag, of which one at least is a wildcard.
  using Pattern = std::pair<int, int>;
  template <class Value>
  using ByPattern = std::map<std::pair<Pattern, std::uint64_t>, Value>;  // And then by sequence.
  // One rank's receives on one communicator whose channel is not known.
  struct Inbox {
    ByPattern<OperationPtr> pending;
    // The channels that a pattern holds up, each under the sequence of its first receive.
    ByPattern<ChannelKey> held_up;
    // Those that will never be known: the sequence of the first.
    std::map<Pattern, std::uint64_t> unresolved;

    // The largest number if there is none.
    [[nodiscard]] std::uint64_t first_pending(Pattern pattern) const;
    std::optional<Pattern> take(const Operation& receive);
  };

  static std::array<Pattern, 3> patterns_for(int source, int tag);
  static ChannelKey key_of(const Operation& operation);
  void spill();
  void enqueue(const OperationPtr& operation);
  void advance(const ChannelKey& key, bool at_end = false);
  bool waits_for_wildcard(const ChannelKey& key, Channel& channel, bool at_end);
  void release_channels(Inbox& inbox, Pattern pattern);
  void pair_fronts(Channel& channel);
  void count_left_over(const Operation& operation, bool cannot_know);
  void tell_unreceived(const Operation& send) const;
  void offer_to_wildcards(Operation& send);

  const Listeners& listeners_;
  std::unordered_map<ChannelKey, Channel, ChannelHash> channels_;
  std::map<std::pair<const Communicator*, int>, Inbox> inboxes_;
  SpillFile spill_file_;
  std::uint64_t next_spill_ = 0;  // A sequence number.
  LockMatcher locks_;
  std::vector<OperationPtr> spare_sends_;
  std::uint64_t sequence_ = 0;
  std::uint64_t unmatched_ = 0;
  std::uint64_t unknown_ = 0;
};

}  // namespace hpctrace::trace
