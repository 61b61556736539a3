// Which of one rank's channels several of its threads post on.
#pragma once

#include "trace/matching/operation.hpp"
#include "trace/model/number_map.hpp"

namespace hpctrace::trace {

class ChannelUsers {
 public:
  void note_post(Operation& operation) {
    // Some programs never use a tag twice.
    constexpr std::size_t most_channels = 4096;
    if (users_.size() >= most_channels) users_ = {};
    operation.posted_channel = channel_of(operation);
    note(operation.posted_channel, operation);
    has_several_threads_ |= last_thread_.value_or(operation.posted.thread) != operation.posted.thread;
    last_thread_ = operation.posted.thread;
  }

  // Another thread may have come since, and a wildcard has become a real channel.
  void note_end(Operation& operation) {
    const std::uint64_t channel = channel_of(operation);
    if (has_several_threads_) note(operation.posted_channel, operation);
    if (channel != operation.posted_channel) note(channel, operation);
  }

 private:
  static constexpr std::uint64_t several = UINT64_MAX;

  static std::uint64_t channel_of(const Operation& operation) {
    constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
    const std::uint64_t communicator = operation.in.communicator != nullptr ? operation.in.communicator->identity : 0;
    const std::uint64_t side = 2 * operation.set_up + (operation.kind == Operation::Kind::send ? 1 : 0);
    return ((communicator + side) * odd + bits_of(operation.peer)) * odd + bits_of(operation.tag);
  }

  void note(std::uint64_t channel, Operation& operation) {
    const std::uint64_t own = std::uint64_t{operation.posted.thread} + 1;
    std::uint64_t& user = users_[channel];
    user = user == 0 || user == own ? own : several;
    if (user == several) operation.is_shared = true;
  }

  NumberMap<std::uint64_t> users_;  // One more than the thread's number, or `several`.
  std::optional<std::uint32_t> last_thread_;
  bool has_several_threads_ = false;
};

}  // namespace hpctrace::trace
