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
  if (operation.is_hidden || operation.state == State::withdrawn || operation.state == State::truncated) return false;
  return !operation.is_pending() || (operation.kind == Kind::send && operation.posted.exit != never);
}

}  // namespace

std::size_t MessageMatcher::ChannelHash::operator()(const ChannelKey& key) const {
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  return (((key.communicator->id + (key.set_up << 32)) * odd + bits_of(key.from)) * odd + bits_of(key.to)) * odd +
         bits_of(key.tag);
}

void MessageMatcher::Side::take(std::uint64_t repeats) {
  front().repeats -= repeats;
  if (front().repeats > 0) return;
  queue[head++].reset();
  if (2 * head >= queue.size())
    queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(std::exchange(head, 0)));
}

MessageMatcher::ChannelKey MessageMatcher::key_of(const Operation& operation) {
  const auto [from, to] = operation.kind == Kind::send ? std::pair(operation.rank, operation.peer)
                                                       : std::pair(operation.peer, operation.rank);
  return {operation.in.communicator, from, to, operation.tag, operation.set_up};
}

void MessageMatcher::post(const OperationPtr& operation) {
  if (!has_channel(*operation)) return;
  operation->sequence = ++sequence_;
  if (operation->kind == Kind::receive && operation->has_wildcard()) {
    inboxes_[{operation->in.communicator, operation->rank}].wildcards.emplace(operation->sequence, operation);
  } else {
    enqueue(operation);
  }
}

void MessageMatcher::enqueue(const OperationPtr& operation) {
  Channel& channel = channels_[key_of(*operation)];
  Side& side = operation->kind == Kind::send ? channel.sends : channel.receives;

  auto place = side.queue.end();
  while (place != side.queue.begin() + static_cast<std::ptrdiff_t>(side.head) &&
         place[-1]->sequence > operation->sequence)
    --place;
  side.queue.insert(place, operation);
}

void MessageMatcher::settle(const OperationPtr& operation) {
  const auto inbox =
      operation->kind == Kind::receive ? inboxes_.find({operation->in.communicator, operation->rank}) : inboxes_.end();
  const bool had_wildcard = inbox != inboxes_.end() && inbox->second.wildcards.erase(operation->sequence) != 0;
  const bool is_placed = has_channel(*operation) && !(had_wildcard && operation->has_wildcard());
  if (!is_placed && operation->peer != nobody && is_message(*operation)) ++unknown_;
  if (had_wildcard && operation->state != State::withdrawn) {
    if (is_placed) enqueue(operation);
    if (operation->has_wildcard()) {
      const auto [entry, is_new] =
          inbox->second.unresolved.try_emplace({operation->peer, operation->tag}, operation->sequence);
      entry->second = std::min(entry->second, operation->sequence);
    }
  }
  if (is_placed) advance(key_of(*operation));
  if (!had_wildcard) return;
  for (const ChannelKey& key : std::exchange(inbox->second.waiting, {})) advance(key);
}

void MessageMatcher::advance(const ChannelKey& key, bool at_end) {
  const auto found = channels_.find(key);
  if (found == channels_.end()) return;
  Channel& channel = found->second;
  for (;;) {
    for (Side* side : {&channel.sends, &channel.receives}) {
      while (!side->empty() && side->front().state == State::withdrawn) side->take(side->front().repeats);
    }
    if (channel.sends.empty() || channel.receives.empty()) break;
    if (!at_end && (channel.sends.front().is_pending() || channel.receives.front().is_pending())) break;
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
  const std::uint64_t sequence = channel.receives.front().sequence;
  for (const auto& pattern :
       {std::pair(wildcard, wildcard), std::pair(key.from, wildcard), std::pair(wildcard, key.tag)}) {
    const auto lost = inbox.unresolved.find(pattern);
    if (lost != inbox.unresolved.end() && lost->second < sequence) channel.is_doubtful = true;
  }
  if (std::none_of(inbox.wildcards.begin(), inbox.wildcards.lower_bound(sequence),
                   [&](const auto& earlier) { return earlier.second->accepts(key.from, key.tag); })) {
    return false;
  }
  if (at_end) channel.is_doubtful = true;
  if (!at_end && std::ranges::find(inbox.waiting, key) == inbox.waiting.end()) inbox.waiting.push_back(key);
  return !at_end;
}

void MessageMatcher::pair_fronts(Channel& channel) {
  Operation& send = channel.sends.front();
  Operation& receive = channel.receives.front();
  send.has_partner = receive.has_partner = true;
  channel.is_doubtful = channel.is_doubtful || send.is_doubtful || receive.is_doubtful;
  if (channel.is_doubtful || send.is_hidden || receive.is_hidden) {
    if (is_message(send) || is_message(receive)) ++unknown_;
  } else if (is_message(receive)) {
    if (receive.state != State::done || !receive.trusts_status) receive.received_bytes = send.sent_bytes;
    for (TrafficListener* listener : listeners_)
      listener->on_message(send, receive, !send.is_shared && !receive.is_shared);
  } else if (receive.is_pending() && is_message(send)) {
    ++unknown_;  // It was on its way when the trace ended.
  }
  const std::uint64_t repeats = std::min(send.repeats, receive.repeats);
  channel.sends.take(repeats);
  channel.receives.take(repeats);
}

void MessageMatcher::finish(const std::function<bool(int)>& is_partial) {
  for (auto& [key, channel] : channels_) {
    advance(key, true);
    const bool cannot_know = channel.is_doubtful || is_partial(key.from) || is_partial(key.to);
    for (const Side* side : {&channel.sends, &channel.receives}) {
      for (const OperationPtr& operation : std::span(side->queue).subspan(side->head))
        count_left_over(operation, cannot_know);
    }
  }
  std::ranges::sort(spare_sends_, {}, &Operation::sequence);
  for (const OperationPtr& send : spare_sends_) {
    const auto inbox = inboxes_.find({send->in.communicator, send->peer});
    if (inbox == inboxes_.end()) continue;
    for (const auto& [sequence, receive] : inbox->second.wildcards) {
      if (receive->accepts(send->rank, send->tag)) receive->has_partner = send->has_partner = true;
    }
  }
  std::erase_if(spare_sends_, [](const OperationPtr& send) { return send->has_partner; });
}

void MessageMatcher::count_left_over(const OperationPtr& operation, bool cannot_know) {
  if (operation->state == State::withdrawn) return;
  if (operation->kind == Kind::send) spare_sends_.push_back(operation);
  // A receive that was freed need not have taken anything.
  if (is_message(*operation) && (operation->kind == Kind::send || operation->state == State::done))
    ++(cannot_know ? unknown_ : unmatched_);
}

}  // namespace hpctrace::trace
