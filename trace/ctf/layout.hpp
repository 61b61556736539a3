// How a finished trace stores events: CTF 1.8, little-endian and packed, one stream file for each rank.
//
//   packet:  PacketStart, events
//   event:   id: 16, low bits of the time: 32, rank, thread, [depth], [name], its fields, [omp_thread, parallel]
#pragma once

#include <map>
#include <string>

#include "trace/ctf/widths.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::ctf {

// Raw packets have a version of their own.
inline constexpr std::uint16_t finished_format = 2;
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

inline std::string stream_file_name(int rank) { return "rank_" + std::to_string(rank); }

// What a reader needs beyond the stream files.
struct Contents {
  Widths widths;
  std::map<std::uint32_t, const trace::Type*> types;  // Those that occur, by id.
  std::map<int, std::uint64_t> events_by_rank;
  trace::Integrity integrity;
};

}  // namespace hpctrace::ctf
