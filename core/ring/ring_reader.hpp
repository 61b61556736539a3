// The reading end of a ring. It trusts nothing in there, as the program can write anywhere.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/ring/ring.hpp"

namespace hpctrace {

// What the end of a process's definitions says of it.
struct ProcessEnd {
  std::uint32_t threads = 0;
  std::uint32_t status = 0;  // As wait() gives it. 0 if that is not known.
};

class RingReader {
 public:
  RingReader(Ring ring, ClockKind clock);

  [[nodiscard]] std::uint64_t process() const { return ring_.first_stream().process; }
  [[nodiscard]] std::uint32_t stream() const { return ring_.first_stream().thread; }
  [[nodiscard]] bool writer_retired() const { return ring_.header().retired.load(std::memory_order_acquire); }
  // Changes with each event that is written. Samples do not count.
  [[nodiscard]] std::uint64_t progress() const;

  // The writer is gone or no longer matters: the open packet counts as full, and the stream ends behind it.
  void close(ProcessEnd process = {});
  [[nodiscard]] bool is_closed() const { return ending_.has_value(); }

  // Empty if the writer has ended its stream itself.
  [[nodiscard]] std::string end_packet() const { return ending_ ? ending_->packet : ""; }

  [[nodiscard]] bool has_packet() const;
  // The next packet, sealed in place. It stays there until it is released.
  std::string_view take();
  // The oldest packet taken is safely stored.
  void release();

  [[nodiscard]] bool is_half_full() const;
  [[nodiscard]] bool is_drained() const { return is_closed() && !has_packet() && ends_slot_.empty(); }

 private:
  // How things stood at `close`. The writer may go on.
  struct Ending {
    std::uint64_t slots = 0;
    Ring::Place last;
    Committed committed;
    std::string last_with_pending;  // A copy, if a pending record stood.
    std::string packet;
  };

  [[nodiscard]] std::uint64_t opened() const;

  Ring ring_;
  ClockKind clock_;
  std::uint64_t released_;
  Ring::Place next_;
  std::deque<bool> ends_slot_;  // For each packet that is taken and not released.
  std::optional<Ending> ending_;
};

// The packet that ends a stream of `packets` packets and `events` events.
std::string end_of_stream(StreamId stream, std::uint64_t packets, std::uint64_t events, ClockKind clock,
                          ProcessEnd process = {});

// How far back a copy of a ring reaches. With all it holds, one also gets the newest of what a full disk dropped.
enum class Depth : std::uint8_t { open_packets, unstored, all };

// Copies of a ring's packets, the open one too. It neither stops nor disturbs either end.
std::string snapshot(Ring ring, ClockKind clock, Depth depth);

}  // namespace hpctrace
