// The reading end of a ring.
#pragma once

#include <optional>
#include <string>

#include "core/ring/ring.hpp"

namespace hpctrace {

class RingReader {
 public:
  RingReader(Ring ring, ClockKind clock);

  [[nodiscard]] StreamId stream() const { return ring_.header().stream; }
  [[nodiscard]] bool writer_retired() const { return ring_.header().retired.load(std::memory_order_acquire); }

  // The writer is gone or no longer matters: the open packet counts as full, and the stream ends behind it.
  void close(std::uint32_t process_threads = 0);
  [[nodiscard]] bool is_closed() const { return end_packet_.has_value(); }

  [[nodiscard]] std::string end_packet() const { return end_packet_.value_or(""); }

  [[nodiscard]] bool has_packet() const;
  // The next packet, sealed in place. It stays there until it is released.
  std::string_view take();
  // The oldest packet taken is safely stored.
  void release();

  [[nodiscard]] bool is_half_full() const;
  [[nodiscard]] bool is_drained() const { return is_closed() && released_ > full_at_close_; }

 private:
  Ring ring_;
  ClockKind clock_;
  std::uint64_t taken_;
  std::uint64_t released_;
  std::uint64_t full_at_close_ = 0;
  std::uint64_t committed_at_close_ = 0;
  std::optional<std::string> end_packet_;
};

// The packet that ends a stream of `packets` packets and `events` events.
std::string end_of_stream(StreamId stream, std::uint64_t packets, std::uint64_t events, ClockKind clock,
                          std::uint32_t process_threads = 0);

// How far back a copy of a ring reaches. With all it holds, one also gets the newest of what a full disk dropped.
enum class Depth : std::uint8_t { open_packets, unstored, all };

// Copies of a ring's packets, the open one too. It neither stops nor disturbs either end.
std::string snapshot(Ring ring, ClockKind clock, Depth depth);

}  // namespace hpctrace
