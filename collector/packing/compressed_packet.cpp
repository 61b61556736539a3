#include "collector/packing/compressed_packet.hpp"

#include <zstd.h>

#include <algorithm>

#include "core/format/record.hpp"

namespace hpctrace {
namespace {

struct Prefix {
  std::uint32_t record_bytes;
  std::uint16_t version;     // Of the records.
  std::uint16_t has_planes;  // See `split_planes`.
};

constexpr std::size_t frame_start = sizeof(PacketHeader) + sizeof(Prefix);
constexpr std::size_t plane_count = record_header_size;

using Bytes = std::uint8_t __attribute__((vector_size(16)));

// Calls in a loop leave little but record headers, in which only the low byte of the time varies. That byte stops every
// match that zstd begins. So byte i of each eight goes to plane i: seven planes then repeat, and cost next to nothing.
void split_planes(std::string_view records, char* planes) {
  const std::size_t rows = records.size() / plane_count;
  std::size_t row = 0;
  for (; row + sizeof(Bytes) <= rows; row += sizeof(Bytes)) {
    auto tile = load<std::array<Bytes, plane_count>>(&records[row * plane_count]);
    // Each perfect shuffle rotates the seven bits of a byte's place by one.
#pragma GCC unroll 4
    for (int round = 0; round < 4; ++round) {
      std::array<Bytes, plane_count> mixed;  // NOLINT(*-member-init)
#pragma GCC unroll 4
      for (std::size_t at = 0; at < plane_count / 2; ++at) {
        const Bytes one = tile[at];
        const Bytes other = tile[at + plane_count / 2];
        mixed[2 * at] = __builtin_shufflevector(one, other, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        mixed[2 * at + 1] =
            __builtin_shufflevector(one, other, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
      }
      tile = mixed;
    }
#pragma GCC unroll 8
    for (std::size_t plane = 0; plane < plane_count; ++plane) store(planes + plane * rows + row, tile[plane]);
  }
  for (std::size_t at = row * plane_count; at < records.size(); ++at)
    planes[at < rows * plane_count ? at % plane_count * rows + at / plane_count : at] = records[at];
}

std::string join_planes(std::string_view planes) {
  const std::size_t rows = planes.size() / plane_count;
  std::string records(planes);
  for (std::size_t plane = 0; plane < plane_count; ++plane) {
    for (std::size_t row = 0; row < rows; ++row) records[row * plane_count + plane] = planes[plane * rows + row];
  }
  return records;
}

Prefix prefix_of(std::string_view packet) {
  const Prefix prefix = packet.size() >= frame_start ? load<Prefix>(&packet[sizeof(PacketHeader)]) : Prefix{};
  return prefix.record_bytes <= max_packet_size && prefix.version <= format_version ? prefix : Prefix{};
}

}  // namespace

bool is_compressed(std::string_view packet) { return load<PacketHeader>(packet.data()).version == compressed_version; }

std::size_t original_size(std::string_view packet) {
  return is_compressed(packet) ? sizeof(PacketHeader) + prefix_of(packet).record_bytes : packet.size();
}

std::string decompress_records(std::string_view packet) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const Prefix prefix = prefix_of(packet);
  const std::string_view frame = packet.substr(std::min(frame_start, packet.size()));
  std::string records(prefix.record_bytes, '\0');
  if (ZSTD_decompressDCtx(context.get(), records.data(), records.size(), frame.data(), frame.size()) != records.size())
    return {};
  return prefix.has_planes != 0 ? join_planes(records) : records;
}

PacketCompressor::PacketCompressor()
    : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), planes_(max_packet_size, '\0'), result_(max_packet_size, '\0') {}

std::string_view PacketCompressor::compress(std::string_view packet) {
  constexpr std::size_t smallest_worth_it = 256;
  if (!context_ || packet.size() < smallest_worth_it) return packet;
  auto header = load<PacketHeader>(packet.data());
  std::string_view records = packet.substr(sizeof header);
  const bool has_planes = records.size() <= std::size_t{header.events} * (record_header_size + 1);
  if (has_planes) {
    split_planes(records, planes_.data());
    records = {planes_.data(), records.size()};
  }
  const std::size_t size = ZSTD_compressCCtx(context_.get(), &result_[frame_start], packet.size() - frame_start,
                                             records.data(), records.size(), 1);
  if (ZSTD_isError(size) != 0) return packet;
  store(&result_[sizeof header],
        Prefix{static_cast<std::uint32_t>(records.size()), header.version, static_cast<std::uint16_t>(has_planes)});
  header.version = compressed_version;
  header.size = static_cast<std::uint32_t>(frame_start + size);
  store(result_.data(), header);
  const std::string_view whole(result_.data(), header.size);
  store(&result_[offsetof(PacketHeader, checksum)], checksum(whole.substr(offsetof(PacketHeader, size))));
  return whole;
}

}  // namespace hpctrace
