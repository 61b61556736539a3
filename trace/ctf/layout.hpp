// How a finished trace stores events: CTF 1.8, little-endian and packed, one stream file for each rank.
//
//   packet:  PacketStart, events
//   event:   id: 16, low bits of the time: 32, rank, thread, [depth], [name], its fields, [omp_thread, parallel],
//            [function], [call_path]
//
// Trace Compass garbles a string that is not ASCII, but reads the labels of an enumeration well. So an event with such
// a name or text has `enumerated_bit` in its id, a key of `Contents::texts` in place of each string, and a last byte 1.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/ctf/widths.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::ctf {

// Raw packets have a version of their own.
inline constexpr std::uint16_t newest_format = 4;
inline constexpr std::uint32_t enumerated_bit = 0x8000;
inline constexpr std::uint32_t magic = 0xc1fc'1fc1;
inline constexpr std::size_t max_packet_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_label_bytes = 1024;

struct PacketStart {
  std::uint32_t magic;
  std::uint32_t checksum;  // Of the rest of the packet.
  std::uint64_t first_time;
  std::uint64_t last_time;
  std::uint64_t content_bits;
  std::uint64_t packet_bits;
  std::uint64_t first_event;  // How many the file holds before it.
};
inline constexpr std::size_t checked_from = offsetof(PacketStart, first_time);

inline constexpr const char* stream_file_prefix = "rank_";
inline std::string stream_file_name(int rank) { return stream_file_prefix + std::to_string(rank); }

// What a reader needs beyond the stream files.
struct Contents {
  Widths widths;
  std::map<std::uint32_t, const trace::Type*> types;  // Those that occur, by id.
  std::map<int, std::uint64_t> events_by_rank;
  // Of each rank's packets, sorted. They tell its file from that of another run. Older traces have none.
  std::map<int, std::vector<std::uint32_t>> checksums;
  std::map<std::uint64_t, std::string> texts;
  trace::Integrity integrity;

  // The oldest that can hold it.
  [[nodiscard]] std::uint16_t format() const { return widths.path != 0 ? 4 : texts.empty() ? 2 : 3; }
};

}  // namespace hpctrace::ctf
