// A ring in shared memory. It has one writer, a thread, and one reader, the collector.
//
//   +------------+--------+--------+-----+--------+          +-------------+--------------+-------------+
//   | RingHeader | slot 0 | slot 1 | ... | slot n |  packet: | PacketState | PacketHeader | records ... |
//   +------------+--------+--------+-----+--------+          +-------------+--------------+-------------+
//                                                     owner:     writer         reader        writer
//
//        released                          opened
//           v                                v
//     ------+-------------------------+------+------->  slots, counted on for ever; slot s lies at s % slot_count
//      free | full, not yet stored    | open | free
//
// The writer advances `opened`, and after each record the open packet's `committed`. The reader advances `released`
// once a slot is safely stored. All state lies here, so nothing is lost when either side is killed.
//
// A slot mostly holds one packet. When a thread ends, the packet that says so follows its last one in the same slot,
// and then comes the first of the next thread to take the ring. So a short thread costs only what it writes.
#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "core/format/packet.hpp"
#include "core/support/futex.hpp"

namespace hpctrace {

// A signal handler that interrupts the recorder writes to a further stream of its thread. Such streams are counted in
// the high bits of the number.
inline constexpr std::uint32_t further_stream = std::uint32_t{1} << 28;
constexpr std::uint32_t thread_of_stream(std::uint32_t stream) {
  return stream == definitions_thread ? stream : stream % further_stream;
}

// A thread's samples have the last such stream. One that is sampled before its first event has no number yet, and
// takes none from those that record: its stream counts on from `unnumbered`.
inline constexpr std::uint32_t sample_stream = 15 * further_stream;
inline constexpr std::uint32_t unnumbered = std::uint32_t{1} << 23;
constexpr bool is_sample_stream(std::uint32_t stream) {
  return stream >= sample_stream && stream != definitions_thread;
}
constexpr bool is_unnumbered(std::uint32_t stream) {
  return is_sample_stream(stream) && stream >= sample_stream + unnumbered;
}

// The bytes of records in the low half, and the events in the high.
struct Committed {
  static constexpr std::uint64_t one_event = std::uint64_t{1} << 32;
  static constexpr std::uint64_t followed = std::uint64_t{1} << 63;  // By another packet in the same slot.

  std::uint64_t word = 0;

  [[nodiscard]] std::uint32_t bytes() const { return static_cast<std::uint32_t>(word); }
  [[nodiscard]] std::uint32_t events() const { return static_cast<std::uint32_t>((word & ~followed) >> 32); }
};

struct PacketState {
  std::atomic<std::uint64_t> committed;
  Ticks first_ticks;
  std::uint64_t first_event;
  // The writer sets its thread, sequence and flags before anyone sees the packet. The reader then seals it in place.
  PacketHeader header;

  [[nodiscard]] char* records() { return reinterpret_cast<char*>(this + 1); }
};

// A record that the writer can take back. If it still stands when the stream is copied or closed, it is the last.
struct PendingRecord {
  static constexpr std::uint32_t size_mask = 0xff;

  std::atomic<std::uint32_t> state;  // Its size, or 0. The higher bits count the changes.
  std::array<char, 60> bytes;        // With a time_jump before it.
};

struct RingHeader {
  std::atomic<std::uint32_t> layout;  // Set after the fields below.
  std::uint32_t slot_size;
  std::uint32_t slot_count;
  bool overwrites;  // A flight recorder: the writer never waits, and the reader comes last.
  StreamId stream;  // Of its first packet.

  alignas(64) std::atomic<std::uint64_t> opened;
  std::atomic<std::uint64_t> dropped;  // Since the last packet was opened.
  std::atomic<bool> retired;           // No thread will write again.

  alignas(64) std::atomic<std::uint64_t> released;
  Futex room;

  alignas(64) PendingRecord pending;
};

// A view of a ring's memory. It keeps its own copy of the geometry, which a stray write of the program's cannot reach.
class Ring {
 public:
  static constexpr std::size_t header_size = 4096;
  static constexpr std::size_t min_slot_size = std::size_t{8} << 10;
  static constexpr std::size_t min_size = header_size + 4 * min_slot_size;

  // Where a packet lies.
  struct Place {
    std::uint64_t slot = 0;
    std::size_t offset = 0;
    bool operator==(const Place&) const = default;
  };

  Ring() = default;

  static std::uint32_t slot_size_for(std::size_t ring_size) {
    std::uint32_t size = max_packet_size;
    while (size > min_slot_size && (ring_size - header_size) / size < 16) size /= 2;
    return size;
  }

  // Lays a ring out in zeroed memory of at least `min_size`.
  static Ring create(std::span<char> memory, StreamId stream, bool overwrites) {
    auto& header = *reinterpret_cast<RingHeader*>(memory.data());
    header.slot_size = slot_size_for(memory.size());
    header.slot_count = static_cast<std::uint32_t>((memory.size() - header_size) / header.slot_size);
    header.overwrites = overwrites;
    header.stream = stream;
    header.layout.store(shared_slots, std::memory_order_release);
    return Ring(memory.data());
  }

  // Empty unless the memory holds a finished, sensible layout.
  static Ring attach(std::span<char> memory) {
    if (memory.size() < min_size) return {};
    const Ring ring(memory.data());
    const bool sensible = (ring.layout_ == one_stream || ring.layout_ == shared_slots) &&
                          ring.slot_size_ >= min_slot_size && ring.slot_size_ <= max_packet_size &&
                          ring.slot_size_ % alignof(PacketState) == 0 && ring.slot_count_ >= 2 &&
                          ring.slot_count_ <= (memory.size() - header_size) / ring.slot_size_;
    return sensible ? ring : Ring{};
  }

  explicit operator bool() const { return memory_ != nullptr; }
  [[nodiscard]] RingHeader& header() const { return *reinterpret_cast<RingHeader*>(memory_); }
  [[nodiscard]] std::uint32_t slot_count() const { return slot_count_; }
  [[nodiscard]] bool overwrites() const { return overwrites_; }
  [[nodiscard]] StreamId first_stream() const { return stream_; }

  [[nodiscard]] std::span<char> slot(std::uint64_t number) const {
    return {memory_ + header_size + number % slot_count_ * slot_size_, slot_size_};
  }
  [[nodiscard]] PacketState& packet(Place place) const {
    return *reinterpret_cast<PacketState*>(slot(place.slot).data() + place.offset);
  }
  // For records.
  [[nodiscard]] std::size_t room(Place place) const { return slot_size_ - place.offset - sizeof(PacketState); }

  // The place behind a packet of this size, if another fits there.
  [[nodiscard]] std::optional<Place> behind(Place place, Committed committed) const {
    constexpr std::size_t step = alignof(PacketState);
    place.offset += sizeof(PacketState) + (committed.bytes() + step - 1) / step * step;
    return place.offset + sizeof(PacketState) <= slot_size_ ? std::optional(place) : std::nullopt;
  }

  // What the writer has said of a packet, as the start of its header.
  [[nodiscard]] PacketHeader describe(Place place) const {
    const PacketState& state = packet(place);
    PacketHeader header{};
    header.stream = stream_;
    header.sequence = place.slot;
    if (layout_ == shared_slots) {
      header.stream.thread = state.header.stream.thread;
      header.sequence = state.header.sequence;
      header.flags = state.header.flags & PacketHeader::ends_stream;
    }
    if (overwrites_) header.flags |= PacketHeader::flight_recorder;
    header.first_event = state.first_event;
    header.first_ticks = state.first_ticks;
    return header;
  }

 private:
  // A job that was killed under an earlier release leaves rings of the first kind, whose packets say nothing.
  enum Layout : std::uint8_t { one_stream = 1, shared_slots = 2 };

  explicit Ring(char* memory)
      : memory_(memory),
        layout_(header().layout.load(std::memory_order_acquire)),
        slot_size_(header().slot_size),
        slot_count_(header().slot_count),
        overwrites_(header().overwrites),
        stream_(header().stream) {}

  char* memory_ = nullptr;
  std::uint32_t layout_ = 0;
  std::uint32_t slot_size_ = 0;
  std::uint32_t slot_count_ = 0;
  bool overwrites_ = false;
  StreamId stream_{};
};

}  // namespace hpctrace
