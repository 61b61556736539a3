#include "core/ring/ring_writer.hpp"

#include <cerrno>
#include <utility>

#include "core/events/core.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t time_jump_size = record_header_size + sizeof(Ticks);
static_assert(Ring::min_slot_size >= Ring::records_offset + max_record_size + 2 * time_jump_size);

}  // namespace

bool RingWriter::has_free_slot() const noexcept {
  const RingHeader& header = ring_.header();
  // Acquire: the reader is done with a slot before we write over it.
  return header.overwrites || opened_ - header.released.load(std::memory_order_acquire) < header.slot_count;
}

Ticks RingWriter::make_room(Ticks now, std::size_t size) noexcept {
  const int program_errno = errno;
  if (std::exchange(interrupted_, false)) on_interrupted(now);
  now = std::max(now, last_);

  const bool fits = packet_end_ != nullptr && cursor_ + size + time_jump_size <= packet_end_;
  if (fits || (ring_ && open_packet(now))) {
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

bool RingWriter::open_packet(Ticks now) noexcept {
  RingHeader& header = ring_.header();
  const bool must_wait = !has_free_slot();
  for (bool first_try = true; !has_free_slot(); first_try = false) {
    if (!wait_for_room(first_try)) return false;
  }

  if (opened_ > 0) on_packet_full(static_cast<std::uint32_t>(committed_), committed_ >> 32);
  events_before_packet_ += (committed_ >> 32) + header.dropped.load(std::memory_order_relaxed);
  SlotHeader& slot = ring_.slot(opened_);
  slot.committed.store(0, std::memory_order_relaxed);
  slot.first_ticks = now;
  slot.first_event = events_before_packet_;
  const std::span<char> records = ring_.records(opened_);
  // Release: the reader sees the packet before this one whole, and this one's header set.
  header.opened.store(++opened_, std::memory_order_release);
  header.dropped.store(0, std::memory_order_relaxed);

  cursor_ = records.data();
  packet_end_ = cursor_ + records.size();
  commit_word_ = &slot.committed;
  committed_ = 0;
  last_ = now;
  history_.clear();

  if (must_wait) put<Layout::literal>(now, core::buffer_wait.id, Duration{read_ticks(clock_) - now});
  const std::uint64_t in_use = opened_ - header.released.load(std::memory_order_relaxed);
  if (!header.overwrites && in_use == header.slot_count / 2) on_filling();
  return true;
}

}  // namespace hpctrace
