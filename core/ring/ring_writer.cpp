#include "core/ring/ring_writer.hpp"

#include <cerrno>
#include <utility>

namespace hpctrace {
namespace {

constexpr std::size_t time_jump_size = record_header_size + sizeof(Ticks);
static_assert(Ring::min_slot_size >= sizeof(PacketState) + max_record_size + 2 * time_jump_size);

}  // namespace

bool RingWriter::has_free_slot() const noexcept {
  // Acquire: the reader is done with a slot before we write over it.
  return ring_.overwrites() || opened_ - ring_.header().released.load(std::memory_order_acquire) < ring_.slot_count();
}

Ticks RingWriter::make_room(Ticks now, std::size_t size) noexcept {
  const int program_errno = errno;
  if (std::exchange(interrupted_, false)) on_interrupted(now);
  now = std::max(now, last_);

  const bool fits = packet_end_ != nullptr && cursor_ + size + time_jump_size <= packet_end_;
  if (fits || (ring_ && open_next_slot(now))) {
    limit_ = reinterpret_cast<std::uintptr_t>(packet_end_);
    if ((now - last_) >> 32 != 0) {
      cursor_ = encode_record<Layout::literal>(cursor_, history_, core::time_jump.id, 0, count(now));
      committed_ += time_jump_size;
      last_ = now;
    }
  } else {
    cursor_ = scratch_.data();
    packet_end_ = nullptr;
    limit_ = 0;
    commit_word_ = nullptr;
    last_ = now;
  }
  errno = program_errno;
  return now;
}

// The first slot is claimed as a whole only when the writer comes round to it again.
bool RingWriter::claim_next_slot() noexcept {
  return opened_ == 0 || opened_ > ring_.slot_count() || claim(ring_.slot(opened_));
}

bool RingWriter::open_next_slot(Ticks now) noexcept {
  const bool must_wait = !has_free_slot();
  for (bool first_try = true; !has_free_slot(); first_try = false) {
    if (!wait_for_room(first_try)) return false;
  }
  if (!claim_next_slot()) return false;
  count_open_packet();
  open_packet({opened_}, now);
  if (must_wait) put<Layout::literal>(now, core::buffer_wait.id, Duration{read_ticks(clock_) - now});
  return true;
}

std::optional<Ring::Place> RingWriter::next_free_place() noexcept {
  if (!ring_ || opened_ == 0) return std::nullopt;
  const auto place = ring_.behind(place_, {committed_});
  if (place && (place->slot > 0 || place->offset + sizeof(PacketState) <= Ring::min_slot_size)) return place;
  return has_free_slot() && claim_next_slot() ? std::optional(Ring::Place{opened_}) : std::nullopt;
}

bool RingWriter::end_stream(Ticks now) noexcept {
  const auto place = next_free_place();
  if (!place) return false;
  count_open_packet();
  open_packet(*place, std::max(now, last_), PacketHeader::ends_stream);
  return true;
}

bool RingWriter::begin_stream(Ticks now, std::uint32_t thread) noexcept {
  const auto place = next_free_place();
  if (!place) return false;
  thread_ = thread;
  next_sequence_ = events_before_packet_ = 0;
  interrupted_ = false;
  open_packet(*place, now);
  return true;
}

void RingWriter::count_open_packet() noexcept {
  const Committed committed{committed_};
  if (opened_ > 0) on_packet_full(committed.bytes(), committed.events());
  events_before_packet_ += committed.events() + ring_.header().dropped.load(std::memory_order_relaxed);
}

void RingWriter::open_packet(Ring::Place place, Ticks now, std::uint16_t flags) noexcept {
  RingHeader& header = ring_.header();
  PacketState& packet = ring_.packet(place);
  packet.committed.store(0, std::memory_order_relaxed);
  packet.first_ticks = now;
  packet.first_event = events_before_packet_;
  packet.header.stream.thread = thread_;
  packet.header.sequence = next_sequence_++;
  packet.header.flags = flags;
  const bool opens_slot = place.offset == 0;
  // Release: the reader sees the packet before this one whole, and this one's start.
  if (opens_slot) {
    header.opened.store(++opened_, std::memory_order_release);
    // A snapshot that sees anything that we write from here on also sees the new count.
    std::atomic_thread_fence(std::memory_order_release);
  } else {
    ring_.packet(place_).committed.store(committed_ | Committed::followed, std::memory_order_release);
  }
  header.dropped.store(0, std::memory_order_relaxed);

  place_ = place;
  cursor_ = packet.records();
  packet_end_ = place.slot == 0 ? ring_.slot(0).data() + Ring::min_slot_size : cursor_ + ring_.room(place);
  limit_ = 0;
  commit_word_ = &packet.committed;
  committed_ = 0;
  last_ = now;
  history_.clear();

  const std::uint64_t in_use = opened_ - header.released.load(std::memory_order_relaxed);
  if (opens_slot && !ring_.overwrites() && in_use == ring_.slot_count() / 2) on_filling();
}

}  // namespace hpctrace
