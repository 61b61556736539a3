#include "core/ring/ring_reader.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace hpctrace {
namespace {

// Acquire: what it counts is whole, and so is the start of a packet that follows.
Committed committed_at(const Ring& ring, Ring::Place place) {
  return {ring.packet(place).committed.load(std::memory_order_acquire)};
}

std::optional<Ring::Place> follower(const Ring& ring, Ring::Place place, Committed committed) {
  return (committed.word & Committed::followed) != 0 ? ring.behind(place, committed) : std::nullopt;
}

std::pair<Ring::Place, Committed> last_in_slot(const Ring& ring, std::uint64_t slot) {
  for (Ring::Place place{slot};;) {
    const Committed committed = committed_at(ring, place);
    const auto next = follower(ring, place, committed);
    if (!next) return {place, committed};
    place = *next;
  }
}

std::size_t record_bytes(const Ring& ring, Ring::Place place, Committed committed) {
  return std::min<std::size_t>(committed.bytes(), ring.room(place));
}

std::string_view seal(char* packet, const Ring& ring, Ring::Place place, Committed committed, ClockKind clock,
                      std::size_t pending_bytes = 0) {
  PacketHeader header = ring.describe(place);
  header.events = committed.events() + (pending_bytes != 0 ? 1 : 0);
  header.sealed_at = sample_clock(clock);
  return seal_packet(packet, header, record_bytes(ring, place, committed) + pending_bytes);
}

// Empty if there is none, if the writer changes it meanwhile, or if it cannot follow this packet.
std::string pending_record(const Ring& ring, Ring::Place place, Committed committed) {
  const PendingRecord& pending = ring.header().pending;
  const std::uint32_t state = pending.state.load(std::memory_order_acquire);
  const std::size_t size = state & PendingRecord::size_mask;
  const bool fits = sizeof(PacketHeader) + record_bytes(ring, place, committed) + size <= max_packet_size;
  if (size == 0 || size > pending.bytes.size() || !fits ||
      (ring.describe(place).flags & PacketHeader::ends_stream) != 0)
    return {};
  std::string record(pending.bytes.data(), size);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (pending.state.load(std::memory_order_relaxed) != state) record.clear();
  return record;
}

void append_copy(std::string& packets, const Ring& ring, Ring::Place place, Committed committed, ClockKind clock,
                 std::string_view pending) {
  const std::size_t start = packets.size();
  packets.append(sizeof(PacketHeader), '\0');
  packets.append(ring.packet(place).records(), record_bytes(ring, place, committed)).append(pending);
  seal(packets.data() + start, ring, place, committed, clock, pending.size());
}

// The writer may already be clearing the slot after the open one.
std::uint64_t oldest_untouched(const Ring& ring, std::uint64_t opened) {
  return opened - std::min<std::uint64_t>(opened, ring.slot_count() - 1);
}

}  // namespace

RingReader::RingReader(Ring ring, ClockKind clock)
    : ring_(ring), clock_(clock), released_(ring.header().released.load()), next_{released_} {}

// A count that the writer cannot have reached is a stray write, which its next slot mends.
std::uint64_t RingReader::opened() const {
  const std::uint64_t count = ring_.header().opened.load(std::memory_order_acquire);
  const bool is_possible = count >= next_.slot && (ring_.overwrites() || count - released_ <= ring_.slot_count());
  return is_possible ? count : next_.slot + 1;
}

std::uint64_t RingReader::progress() const {
  const std::uint64_t slots = opened();
  if (slots == 0 || is_sample_stream(stream())) return 0;
  const auto [place, committed] = last_in_slot(ring_, slots - 1);
  return (slots << 48) + place.offset + committed.word;
}

void RingReader::close(ProcessEnd process) {
  if (is_closed()) return;
  Ending ending;
  ending.slots = opened();
  PacketHeader last{};
  last.stream = ring_.first_stream();
  if (ending.slots > 0) {
    std::tie(ending.last, ending.committed) = last_in_slot(ring_, ending.slots - 1);
    last = ring_.describe(ending.last);
    ++last.sequence;
    if (const std::string pending = pending_record(ring_, ending.last, ending.committed); !pending.empty()) {
      append_copy(ending.last_with_pending, ring_, ending.last, ending.committed, clock_, pending);
      ++last.first_event;
    }
  }
  if (ring_.overwrites()) next_.slot = released_ = std::max(released_, oldest_untouched(ring_, ending.slots));
  if ((last.flags & PacketHeader::ends_stream) == 0) {
    const std::uint64_t events = last.first_event + ending.committed.events() + ring_.header().dropped;
    ending.packet = end_of_stream(last.stream, last.sequence, events, clock_, process);
  }
  ending_ = std::move(ending);
}

bool RingReader::has_packet() const {
  if (ending_) return next_.slot < ending_->slots + (ending_->packet.empty() ? 0 : 1);
  return !ring_.overwrites() && next_.slot + 1 < opened();
}

std::string_view RingReader::take() {
  const Ring::Place place = std::exchange(next_, {next_.slot + 1});
  ends_slot_.push_back(true);
  if (ending_ && place.slot == ending_->slots) return ending_->packet;
  if (ending_ && place == ending_->last && !ending_->last_with_pending.empty()) return ending_->last_with_pending;
  const Committed committed = ending_ && place == ending_->last ? ending_->committed : committed_at(ring_, place);
  if (const auto next = follower(ring_, place, committed)) {
    next_ = *next;
    ends_slot_.back() = false;
  }
  return seal(reinterpret_cast<char*>(&ring_.packet(place).header), ring_, place, committed, clock_);
}

void RingReader::release() {
  const bool frees_slot = ends_slot_.front();
  ends_slot_.pop_front();
  if (!frees_slot) return;
  ++released_;
  // The last slot stays ours: the total in the end packet is read from it, also by a collector that follows us.
  if (ending_ && released_ >= ending_->slots) return;
  RingHeader& header = ring_.header();
  header.released.store(released_, std::memory_order_release);
  // A waiting writer is woken for a quarter of the ring, not for each slot.
  if (released_ % std::max(1U, ring_.slot_count() / 4) == 0) header.room.notify();
}

bool RingReader::is_half_full() const { return opened() - released_ >= ring_.slot_count() / 2; }

std::string end_of_stream(StreamId stream, std::uint64_t packets, std::uint64_t events, ClockKind clock,
                          ProcessEnd process) {
  PacketHeader header{};
  header.flags = PacketHeader::ends_stream;
  header.stream = stream;
  header.sequence = packets;
  header.first_event = events;
  header.sealed_at = sample_clock(clock);
  header.first_ticks = header.sealed_at.ticks;
  header.process_threads = process.threads;
  header.process_status = process.status;
  std::string packet(sizeof header, '\0');
  seal_packet(packet.data(), header, 0);
  return packet;
}

std::string snapshot(Ring ring, ClockKind clock, Depth depth) {
  std::string packets;
  const std::atomic<std::uint64_t>& opened = ring.header().opened;
  const std::uint64_t end = opened.load(std::memory_order_acquire);
  const std::uint64_t unreleased = ring.overwrites() ? end : ring.header().released.load();
  std::uint64_t first = std::min(unreleased, oldest_untouched(ring, end));
  if (depth == Depth::unstored && !ring.overwrites()) first = unreleased;
  if (depth == Depth::open_packets) first = end - std::min<std::uint64_t>(end, 1);
  first = std::max(first, end - std::min<std::uint64_t>(end, ring.slot_count()));
  for (std::uint64_t slot = first; slot < end; ++slot) {
    const std::size_t slot_start = packets.size();
    for (std::optional<Ring::Place> place{{slot}}; place;) {
      const Committed committed = committed_at(ring, *place);
      const auto next = follower(ring, *place, committed);
      const bool is_last = slot + 1 == end && !next;
      append_copy(packets, ring, *place, committed, clock, is_last ? pending_record(ring, *place, committed) : "");
      place = next;
    }
    // The copy comes before the test that the writer has not come round to it. A load's own acquire would order only
    // what follows. This pairs with the writer's fence.
    std::atomic_thread_fence(std::memory_order_acquire);
    const bool reusable = ring.overwrites() || slot < ring.header().released.load(std::memory_order_relaxed);
    if (reusable && slot < oldest_untouched(ring, opened.load(std::memory_order_relaxed))) packets.resize(slot_start);
  }
  return packets;
}

}  // namespace hpctrace
