#include "core/format/packet.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/format/record.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t checked_from = offsetof(PacketHeader, size);

}  // namespace

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

std::string_view seal_packet(char* packet, PacketHeader header, std::size_t record_bytes) {
  std::ranges::copy(packet_magic, header.magic.begin());
  header.version = format_version;
  header.size = static_cast<std::uint32_t>(sizeof header + record_bytes);
  store(packet, header);
  const std::string_view whole(packet, header.size);
  store(packet + offsetof(PacketHeader, checksum), checksum(whole.substr(checked_from)));
  return whole;
}

bool starts_with_intact_packet(std::string_view bytes) {
  if (bytes.size() < sizeof(PacketHeader) || !bytes.starts_with(packet_magic)) return false;
  const auto header = load<PacketHeader>(bytes.data());
  return header.size >= sizeof header && header.size <= std::min(bytes.size(), max_packet_size) &&
         header.checksum == checksum(bytes.substr(checked_from, header.size - checked_from));
}

}  // namespace hpctrace
