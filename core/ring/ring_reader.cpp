#include "core/ring/ring_reader.hpp"

#include <algorithm>
#include <cstring>

namespace hpctrace {
namespace {

std::size_t record_bytes(Ring ring, std::uint64_t committed) {
  return std::min<std::size_t>(static_cast<std::uint32_t>(committed), ring.records(0).size());
}

PacketHeader describe_packet(Ring ring, std::uint64_t packet, std::uint64_t committed, ClockKind clock) {
  PacketHeader header{};
  header.flags = ring.header().overwrites ? PacketHeader::flight_recorder : 0;
  header.events = static_cast<std::uint32_t>(committed >> 32);
  header.stream = ring.header().stream;
  header.sequence = packet;
  header.first_event = ring.slot(packet).first_event;
  header.first_ticks = ring.slot(packet).first_ticks;
  header.sealed_at = sample_clock(clock);
  return header;
}

// The writer may already be clearing the slot after the open one.
std::uint64_t oldest_untouched(Ring ring, std::uint64_t opened) {
  return opened - std::min<std::uint64_t>(opened, ring.header().slot_count - 1);
}

}  // namespace

RingReader::RingReader(Ring ring, ClockKind clock)
    : ring_(ring), clock_(clock), taken_(ring.header().released.load()), released_(taken_) {}

void RingReader::close(std::uint32_t process_threads) {
  if (is_closed()) return;
  const RingHeader& header = ring_.header();
  full_at_close_ = header.opened.load(std::memory_order_acquire);
  std::uint64_t events = header.dropped.load(std::memory_order_relaxed);
  if (full_at_close_ > 0) {
    const SlotHeader& open = ring_.slot(full_at_close_ - 1);
    committed_at_close_ = open.committed.load(std::memory_order_acquire);
    events += open.first_event + (committed_at_close_ >> 32);
  }
  if (header.overwrites) taken_ = released_ = std::max(released_, oldest_untouched(ring_, full_at_close_));
  end_packet_ = end_of_stream(header.stream, full_at_close_, events, clock_, process_threads);
}

bool RingReader::has_packet() const {
  if (is_closed()) return taken_ <= full_at_close_;
  return !ring_.header().overwrites && taken_ + 1 < ring_.header().opened.load(std::memory_order_acquire);
}

std::string_view RingReader::take() {
  const std::uint64_t packet = taken_++;
  if (end_packet_ && packet == full_at_close_) return *end_packet_;
  const std::uint64_t committed = is_closed() && packet + 1 == full_at_close_
                                      ? committed_at_close_
                                      : ring_.slot(packet).committed.load(std::memory_order_acquire);
  return seal_packet(ring_.packet_start(packet), describe_packet(ring_, packet, committed, clock_),
                     record_bytes(ring_, committed));
}

void RingReader::release() {
  ++released_;
  // The last slot stays ours: the total in the end packet is read from it, also by a collector that follows us.
  if (is_closed() && released_ >= full_at_close_) return;
  RingHeader& header = ring_.header();
  header.released.store(released_, std::memory_order_release);
  // A waiting writer is woken for a quarter of the ring, not for each packet.
  if (released_ % std::max(1U, header.slot_count / 4) == 0) header.room.notify();
}

bool RingReader::is_half_full() const {
  return ring_.header().opened.load(std::memory_order_relaxed) - released_ >= ring_.header().slot_count / 2;
}

std::string end_of_stream(StreamId stream, std::uint64_t packets, std::uint64_t events, ClockKind clock,
                          std::uint32_t process_threads) {
  PacketHeader header{};
  header.flags = PacketHeader::ends_stream;
  header.stream = stream;
  header.sequence = packets;
  header.first_event = events;
  header.sealed_at = sample_clock(clock);
  header.first_ticks = header.sealed_at.ticks;
  header.process_threads = process_threads;
  std::string packet(sizeof header, '\0');
  seal_packet(packet.data(), header, 0);
  return packet;
}

std::string snapshot(Ring ring, ClockKind clock, Depth depth) {
  std::string packets;
  const std::atomic<std::uint64_t>& opened = ring.header().opened;
  const std::uint64_t end = opened.load(std::memory_order_acquire);
  const std::uint64_t unreleased = ring.header().overwrites ? end : ring.header().released.load();
  std::uint64_t first = std::min(unreleased, oldest_untouched(ring, end));
  if (depth == Depth::unstored && !ring.header().overwrites) first = unreleased;
  if (depth == Depth::open_packets) first = end - std::min<std::uint64_t>(end, 1);
  for (std::uint64_t packet = first; packet < end; ++packet) {
    if (end - packet > ring.header().slot_count) packet = end - ring.header().slot_count;
    const std::uint64_t committed = ring.slot(packet).committed.load(std::memory_order_acquire);
    const PacketHeader header = describe_packet(ring, packet, committed, clock);
    const std::size_t start = packets.size();
    const std::size_t size = record_bytes(ring, committed);
    packets.append(sizeof header, '\0').append(ring.records(packet).data(), size);
    seal_packet(packets.data() + start, header, size);
    // Acquire: the copy comes before the test that the writer has not come round to it.
    const bool reusable = ring.header().overwrites || packet < ring.header().released.load(std::memory_order_acquire);
    if (reusable && packet < oldest_untouched(ring, opened.load(std::memory_order_acquire))) packets.resize(start);
  }
  return packets;
}

}  // namespace hpctrace
