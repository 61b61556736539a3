#include "trace/matching/message_matcher.hpp"

#include <algorithm>

namespace hpctrace::trace {
namespace {

using Kind = Operation::Kind;
using State = Operation::State;

bool has_channel(const Operation& operation) {
  return operation.in.communicator != nullptr && operation.peer >= wildcard;
}

// A send that is still in its blocking call, and a receive that has not completed, are no message yet.
bool is_message(const Operation& operation) {
  if (!operation.moves_data() || operation.is_hidden || operation.state == State::withdrawn ||
      operation.state == State::truncated)
    return false;
  return !operation.is_pending() || (operation.kind == Kind::send && operation.posted.exit != never);
}

}  // namespace

std::size_t MessageMatcher::ChannelHash::operator()(const ChannelKey& key) const {
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  return (((key.communicator->id + (key.set_up << 32)) * odd + bits_of(key.from)) * odd + bits_of(key.to)) * odd +
         bits_of(key.tag);
}

std::array<MessageMatcher::Pattern, 3> MessageMatcher::patterns_for(int source, int tag) {
  return {Pattern(wildcard, wildcard), Pattern(source, wildcard), Pattern(wildcard, tag)};
}

std::uint64_t MessageMatcher::Inbox::first_pending(Pattern pattern) const {
  const auto first = pending.lower_bound({pattern, 0});
  return first != pending.end() && first->first.first == pattern ? first->first.second : UINT64_MAX;
}

// Its status has replaced its wildcards by now.
std::optional<MessageMatcher::Pattern> MessageMatcher::Inbox::take(const Operation& receive) {
  for (const Pattern& pattern : patterns_for(receive.peer, receive.tag)) {
    if (pending.erase({pattern, receive.sequence}) != 0) return pattern;
  }
  return std::nullopt;
}

MessageMatcher::ChannelKey MessageMatcher::key_of(const Operation& operation) {
  const auto [from, to] = operation.kind == Kind::send ? std::pair(operation.rank, operation.peer)
                                                       : std::pair(operation.peer, operation.rank);
  return {operation.in.communicator, from, to, operation.tag, operation.set_up};
}

void MessageMatcher::post(const OperationPtr& operation) {
  if (!has_channel(*operation) || operation->sync == mpi::Sync::lock) return;
  operation->sequence = ++sequence_;
  if (sequence_ >= next_spill_) [[unlikely]]
    spill();
  if (operation->kind == Kind::receive && operation->has_wildcard()) {
    inboxes_[{operation->in.communicator, operation->rank}]
        .pending[{{operation->peer, operation->tag}, operation->sequence}] = operation;
  } else {
    enqueue(operation);
  }
}

void MessageMatcher::spill() {
  constexpr std::size_t most_resident = 1 << 15;
  constexpr std::size_t short_queue = 8;
  next_spill_ = sequence_ + std::max(most_resident, channels_.size());
  std::vector<OperationQueue*> long_ones;
  std::size_t resident = 0;
  for (auto& [key, channel] : channels_) {
    for (OperationQueue* side : {&channel.sends, &channel.receives}) {
      if (side->resident() > short_queue) resident += long_ones.emplace_back(side)->resident();
    }
  }
  if (resident < most_resident) return;
  for (OperationQueue* side : long_ones) side->spill(spill_file_);
}

void MessageMatcher::enqueue(const OperationPtr& operation) {
  Channel& channel = channels_[key_of(*operation)];
  (operation->kind == Kind::send ? channel.sends : channel.receives).add(operation);
}

void MessageMatcher::settle(const OperationPtr& operation) {
  if (operation->sync == mpi::Sync::lock) return locks_.add(*operation);
  const auto inbox =
      operation->kind == Kind::receive ? inboxes_.find({operation->in.communicator, operation->rank}) : inboxes_.end();
  const auto asked = inbox != inboxes_.end() ? inbox->second.take(*operation) : std::nullopt;
  const bool is_placed = has_channel(*operation) && !(asked && operation->has_wildcard());
  if (!is_placed && operation->peer != nobody && is_message(*operation)) ++unknown_;
  if (asked && operation->state != State::withdrawn) {
    if (is_placed) enqueue(operation);
    if (operation->has_wildcard()) {
      const auto [entry, is_new] =
          inbox->second.unresolved.try_emplace({operation->peer, operation->tag}, operation->sequence);
      entry->second = std::min(entry->second, operation->sequence);
    }
  }
  if (is_placed) advance(key_of(*operation));
  if (asked) release_channels(inbox->second, *asked);
}

// Only those that the pattern holds up no longer, so that each receive is looked at a few times at most.
void MessageMatcher::release_channels(Inbox& inbox, Pattern pattern) {
  const auto limit = std::pair(pattern, inbox.first_pending(pattern));
  for (;;) {
    const auto next = inbox.held_up.lower_bound({pattern, 0});
    if (next == inbox.held_up.end() || next->first > limit) return;
    advance(inbox.held_up.extract(next).mapped());
  }
}

void MessageMatcher::advance(const ChannelKey& key, bool at_end) {
  const auto found = channels_.find(key);
  if (found == channels_.end()) return;
  Channel& channel = found->second;
  for (;;) {
    for (OperationQueue* side : {&channel.sends, &channel.receives}) {
      while (!side->empty() && side->front()->state == State::withdrawn) side->take(side->front()->repeats);
    }
    if (channel.sends.empty() || channel.receives.empty()) break;
    if (!at_end && (channel.sends.front()->is_pending() || channel.receives.front()->is_pending())) break;
    if (waits_for_wildcard(key, channel, at_end)) break;
    pair_fronts(channel);
  }
  // Some programs never use a tag twice.
  constexpr std::size_t channels_kept = 1 << 16;
  const bool is_idle = channel.sends.empty() && channel.receives.empty() && !channel.is_doubtful;
  if (!at_end && is_idle && channels_.size() > channels_kept) channels_.erase(found);
}

// A wildcard that was posted earlier may have taken the channel's next message.
bool MessageMatcher::waits_for_wildcard(const ChannelKey& key, Channel& channel, bool at_end) {
  const auto found = inboxes_.find({key.communicator, key.to});
  if (found == inboxes_.end() || key.set_up != 0) return false;
  Inbox& inbox = found->second;
  const std::uint64_t sequence = channel.receives.front()->sequence;
  for (const Pattern& pattern : patterns_for(key.from, key.tag)) {
    const auto lost = inbox.unresolved.find(pattern);
    if (lost != inbox.unresolved.end() && lost->second < sequence) channel.is_doubtful = true;
  }
  for (const Pattern& pattern : patterns_for(key.from, key.tag)) {
    if (inbox.first_pending(pattern) > sequence) continue;
    if (at_end) {
      channel.is_doubtful = true;
    } else {
      inbox.held_up.try_emplace({pattern, sequence}, key);
    }
    return !at_end;
  }
  return false;
}

void MessageMatcher::pair_fronts(Channel& channel) {
  Operation& send = *channel.sends.front();
  Operation& receive = *channel.receives.front();
  send.has_partner = receive.has_partner = true;
  channel.is_doubtful = channel.is_doubtful || send.is_doubtful || receive.is_doubtful;
  const std::uint64_t repeats = std::min(send.repeats, receive.repeats);
  if (channel.is_doubtful || send.is_hidden || receive.is_hidden) {
    if (is_message(send) || is_message(receive)) unknown_ += repeats;
    if (is_message(send)) tell_unreceived(send);
  } else if (!send.moves_data()) {
    for (TrafficListener* listener : listeners_) {
      listener->on_epoch(receive.rank, receive.posted, send.rank, send.posted);
      if (receive.completed.enter != receive.posted.enter)
        listener->on_epoch(receive.rank, receive.completed, send.rank, send.posted);
    }
  } else if (send.is_skipped && receive.is_skipped) {
    // Neither lies in the window.
  } else if (is_message(receive)) {
    if (receive.state != State::done || !receive.trusts_status || receive.is_skipped)
      receive.received_bytes = send.sent_bytes;
    for (TrafficListener* listener : listeners_)
      listener->on_message(send, receive, !send.is_shared && !receive.is_shared);
  } else if (receive.is_pending() && is_message(send)) {
    ++unknown_;  // It was on its way when the trace ended.
    tell_unreceived(send);
  }
  channel.sends.take(repeats);
  channel.receives.take(repeats);
}

void MessageMatcher::finish(const std::function<bool(int)>& is_partial) {
  locks_.finish(listeners_);
  for (auto& [key, channel] : channels_) {
    advance(key, true);
    const bool cannot_know = channel.is_doubtful || is_partial(key.from) || is_partial(key.to);
    for (OperationQueue* side : {&channel.sends, &channel.receives}) {
      for (std::size_t spare = 0; !side->empty(); side->take(side->front()->repeats)) {
        constexpr std::size_t most_spare = 16;
        const OperationPtr& operation = side->front();
        if (operation->state == State::withdrawn || !operation->moves_data()) continue;
        if (operation->kind == Kind::send && spare++ < most_spare) spare_sends_.push_back(operation);
        count_left_over(*operation, cannot_know);
      }
    }
  }
  for (const OperationPtr& send : spare_sends_) offer_to_wildcards(*send);
  std::erase_if(spare_sends_, [](const OperationPtr& send) { return send->has_partner; });
  std::ranges::sort(spare_sends_, {}, [](const OperationPtr& send) { return std::pair(send->peer, send->sequence); });
}

// Any pending wildcard that accepts it may have taken it.
void MessageMatcher::offer_to_wildcards(Operation& send) {
  const auto inbox = inboxes_.find({send.in.communicator, send.peer});
  if (inbox == inboxes_.end()) return;
  const auto& pending = inbox->second.pending;
  for (const Pattern& pattern : patterns_for(send.rank, send.tag)) {
    for (auto each = pending.lower_bound({pattern, 0}); each != pending.end() && each->first.first == pattern; ++each) {
      send.has_partner = true;
      // An earlier send has then marked all the rest.
      if (std::exchange(each->second->has_partner, true)) break;
    }
  }
}

void MessageMatcher::tell_unreceived(const Operation& send) const {
  if (send.is_skipped) return;
  for (TrafficListener* listener : listeners_) listener->on_unreceived(send);
}

void MessageMatcher::count_left_over(const Operation& operation, bool cannot_know) {
  // A receive that was freed need not have taken anything.
  if (!is_message(operation) || (operation.kind == Kind::receive && operation.state != State::done)) return;
  (cannot_know ? unknown_ : unmatched_) += operation.repeats;
  if (operation.kind == Kind::send) tell_unreceived(operation);
}

}  // namespace hpctrace::trace
