// A run of one thread's records, as it leaves shared memory.
//
// A packet describes and checks itself. So one reader finds packets in LTTng's stream files, in the fallback file
// and in rings left by a crash, needs no LTTng metadata, and knows from their numbering exactly what is missing.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/format/location.hpp"
#include "core/support/clock.hpp"

namespace hpctrace {

inline constexpr std::uint16_t format_version = 1;
inline constexpr std::string_view packet_magic{"\x89HPCTRC\n", 8};
inline constexpr std::size_t max_packet_size = std::size_t{64} << 10;

// The stream that holds a process's definitions. No filter, pause or flight recorder touches it.
// What a process's devices have done. Reading gives each of their streams a location of its own.
inline constexpr std::uint32_t device_log = Location{Location::Kind::device_stream, Location::last_id}.number();
inline constexpr std::uint32_t definitions_thread = Location{Location::Kind::process, Location::last_id}.number();

struct StreamId {
  std::uint64_t process;  // Random, so unique across nodes.
  std::int32_t rank;      // As the launcher told it.
  std::uint32_t thread;   // A Location's number.

  bool operator==(const StreamId&) const = default;
};

struct PacketHeader {
  enum Flags : std::uint16_t {
    ends_stream = 1,      // Holds no records; `first_event` is the stream's total.
    flight_recorder = 2,  // Earlier packets may have been overwritten on purpose.
  };

  // These four keep their place and meaning in every format version.
  std::array<char, 8> magic;
  std::uint32_t checksum;  // Of all that follows it, records included.
  std::uint32_t size;      // Header included.
  std::uint16_t version;

  std::uint16_t flags;
  std::uint32_t events;
  StreamId stream;
  std::uint64_t sequence;
  std::uint64_t first_event;  // How many came before, dropped ones included.
  Ticks first_ticks;
  ClockSample sealed_at;
  std::uint32_t process_threads;  // In the packet that ends the definitions.
  std::uint32_t process_status;   // Likewise: its status as wait() gives it. 0 if that is not known.
};
static_assert(sizeof(PacketHeader) == 88);

// Completes `header` and writes it at `packet`, in front of `record_bytes` of records. Returns the whole packet.
std::string_view seal_packet(char* packet, PacketHeader header, std::size_t record_bytes);

// Whether `bytes` begins with a whole packet whose checksum holds.
bool starts_with_intact_packet(std::string_view bytes);

std::uint32_t checksum(std::string_view bytes);

}  // namespace hpctrace
