// One thread's ring in shared memory. It has one writer, the thread, and one reader, the collector.
//
//   +------------+--------+--------+-----+--------+        +------------+--------------+------------------+
//   | RingHeader | slot 0 | slot 1 | ... | slot n |  slot: | SlotHeader | PacketHeader | records ...      |
//   +------------+--------+--------+-----+--------+        +------------+--------------+------------------+
//                                                   owner:     writer       reader          writer
//
//        released                          opened
//           v                                v
//     ------+-------------------------+------+------->  packet number; packet p lies in slot p % slot_count
//      free | full, not yet stored    | open | free
//
// The writer advances `opened`, and after each record the open slot's `committed`. The reader advances `released`
// once a packet is safely stored. All state lies here, so nothing is lost when either side is killed.
#pragma once

#include <atomic>
#include <span>

#include "core/format/packet.hpp"
#include "core/support/futex.hpp"

namespace hpctrace {

struct SlotHeader {
  std::atomic<std::uint64_t> committed;  // Events in the high half, bytes of records in the low.
  Ticks first_ticks;
  std::uint64_t first_event;
};

struct RingHeader {
  std::atomic<std::uint32_t> ready;  // `format_version`, once the fields below are set.
  std::uint32_t slot_size;
  std::uint32_t slot_count;
  bool overwrites;  // A flight recorder: the writer never waits, and the reader comes last.
  StreamId stream;

  alignas(64) std::atomic<std::uint64_t> opened;
  std::atomic<std::uint64_t> dropped;  // Since the last packet was opened.
  std::atomic<bool> retired;           // The thread has ended.

  alignas(64) std::atomic<std::uint64_t> released;
  Futex room;
};

// A view of a ring's memory.
class Ring {
 public:
  static constexpr std::size_t header_size = 4096;
  static constexpr std::size_t min_slot_size = std::size_t{8} << 10;
  static constexpr std::size_t min_size = header_size + 4 * min_slot_size;
  static constexpr std::size_t records_offset = sizeof(SlotHeader) + sizeof(PacketHeader);

  Ring() = default;

  // Lays a ring out in zeroed memory of at least `min_size`.
  static Ring create(std::span<char> memory, StreamId stream, bool overwrites) {
    const Ring ring(memory.data());
    RingHeader& header = ring.header();
    const std::size_t room = memory.size() - header_size;
    header.slot_size = max_packet_size;
    while (header.slot_size > min_slot_size && room / header.slot_size < 16) header.slot_size /= 2;
    header.slot_count = static_cast<std::uint32_t>(room / header.slot_size);
    header.overwrites = overwrites;
    header.stream = stream;
    header.ready.store(format_version, std::memory_order_release);
    return ring;
  }

  // Empty unless the memory holds a finished, sensible layout.
  static Ring attach(std::span<char> memory) {
    if (memory.size() < min_size) return {};
    const Ring ring(memory.data());
    const RingHeader& header = ring.header();
    const bool sensible = header.ready.load(std::memory_order_acquire) == format_version &&
                          header.slot_size >= min_slot_size && header.slot_size <= max_packet_size &&
                          header.slot_size % alignof(SlotHeader) == 0 && header.slot_count >= 2 &&
                          header.slot_count <= (memory.size() - header_size) / header.slot_size;
    return sensible ? ring : Ring{};
  }

  explicit operator bool() const { return memory_ != nullptr; }
  [[nodiscard]] RingHeader& header() const { return *reinterpret_cast<RingHeader*>(memory_); }
  [[nodiscard]] SlotHeader& slot(std::uint64_t packet) const { return *reinterpret_cast<SlotHeader*>(start(packet)); }
  [[nodiscard]] char* packet_start(std::uint64_t packet) const { return start(packet) + sizeof(SlotHeader); }
  [[nodiscard]] std::span<char> records(std::uint64_t packet) const {
    return {start(packet) + records_offset, header().slot_size - records_offset};
  }

 private:
  explicit Ring(char* memory) : memory_(memory) {}

  [[nodiscard]] char* start(std::uint64_t packet) const {
    return memory_ + header_size + packet % header().slot_count * header().slot_size;
  }

  char* memory_ = nullptr;
};

}  // namespace hpctrace
