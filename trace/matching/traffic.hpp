// Follows every MPI operation from its post to its completion, and hands it to the matchers.
#pragma once

#include "trace/matching/blind_spots.hpp"
#include "trace/matching/call_form.hpp"
#include "trace/matching/channel_users.hpp"
#include "trace/matching/collective_matcher.hpp"
#include "trace/matching/message_matcher.hpp"
#include "trace/matching/requests.hpp"
#include "trace/matching/router.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::trace {

class Traffic final : public EventSink {
 public:
  // What a thread's open call, or its run of failed polls, is waiting for.
  struct Awaited {
    std::vector<OperationPtr> operations;  // A probe is given as a receive.
    bool is_all_known = true;
    const Communicator* communicator = nullptr;  // That of the open call, if it has one.
  };

  // With a router it is one of a group's, and takes the events of some ranks. Each match is then told on one worker.
  explicit Traffic(Listeners listeners, Router* router = nullptr) : listeners_(std::move(listeners)), router_(router) {}

  void listen(TrafficListener& listener) { listeners_.push_back(&listener); }
  void add(const Event& event) override;
  // With the other workers, now and then.
  void trade();
  void finish(const Integrity& integrity);

  [[nodiscard]] const Communicators& communicators() const { return communicators_; }
  [[nodiscard]] const MessageMatcher& messages() const { return messages_; }
  [[nodiscard]] const CollectiveMatcher& collectives() const { return collectives_; }
  // These three after `finish`.
  [[nodiscard]] Awaited awaited_by(ThreadId id, bool is_polling) const;
  // Whether every operation of the rank up to the trace's end has its known place in the order.
  [[nodiscard]] bool knows_all_of(int rank) const;
  [[nodiscard]] bool is_paused_at_end(int rank) const { return blind_at_end_.contains(rank); }

 private:
  struct Frame {
    const CallForm* form = nullptr;
    Call call;
    std::uint32_t depth = 0;
    Membership in;
    std::array<OperationPtr, 2> own;  // A send or a collective, and a receive.
    OperationPtr probe;
    std::vector<std::uint64_t> handles;
    std::vector<OperationPtr> started;
    std::vector<std::pair<OperationPtr, Operation::State>> completed;
    // These two only where the call orders ranks.
    OneSided::Arguments arguments;
    std::uint64_t file = 0;
  };
  struct Thread {
    std::deque<Frame> frames;  // Kept beyond `open`, to reuse their memory.
    std::size_t open = 0;
    // By call site: the requests or the probe of the last run of failed polls.
    std::map<SiteId, Frame> polls;
    bool polls_vary = false;
  };
  struct Rank {
    Requests requests;
    BlindSpots blind;
    ChannelUsers channel_users;
    // By the new handle: parts in making a communicator, which is defined just after the call.
    std::unordered_map<std::uint64_t, Operation> creations;
    // By communicator, kind, peer and tag.
    std::map<std::tuple<const Communicator*, Operation::Kind, int, int>, std::uint64_t> set_ups;
  };

  void enter(const Event& event, const CallForm& form);
  void leave(const Event& event, const CallForm& form);
  void conclude(Frame& frame, const Event& exit, const CallForm& form);
  void start(const Event& event);
  void complete(const Event& event);
  void add_polls(const Event& event);
  void add_hidden(const Event& event);
  void define(const Event& event);

  // The calls that only order ranks, in synchronisation.cpp.
  void enter_ordering(Frame& frame, const Event& event, const CallForm& form);
  void leave_ordering(Frame& frame, const Event& exit, const CallForm& form);
  void add_hidden_gathering(const Event& event);
  void add_creation(int rank, std::uint64_t handle);
  void add_finished(const Operation& description);

  Frame* innermost(const Event& event);
  Operation describe(Operation::Kind kind, int rank, Membership in, int peer, int tag);
  OperationPtr post(const Operation& description, const Call& call);
  void settle(const OperationPtr& operation, Operation::State state);
  [[nodiscard]] bool is_matched_here(const Operation& operation) const;
  void settle_unseen(const Requests::Request& request);
  void add_request(int rank, std::uint64_t handle, Requests::Request request);
  void take_status(Operation& receive, int source, int tag, std::uint64_t bytes);

  Listeners listeners_;
  Router* router_;
  PerType<CallForm> forms_;
  Communicators communicators_;
  MessageMatcher messages_{listeners_};
  CollectiveMatcher collectives_{listeners_};
  OneSided one_sided_{listeners_, [this](const Operation& part) { add_finished(part); }};
  ByThread<Thread> threads_;
  ByRank<Rank> ranks_;
  std::set<int> blind_at_end_;
};

}  // namespace hpctrace::trace
