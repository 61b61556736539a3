#include "collector/packing/compressed_packet.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/format/record.hpp"

namespace hpctrace::test {
namespace {

// Every eighth byte is noise, as in the records of a loop.
std::string packet_with(std::size_t bytes, std::size_t events, std::mt19937& random) {
  std::string packet(sizeof(PacketHeader) + bytes, '\0');
  for (std::size_t at = 0; at < bytes; ++at)
    packet[sizeof(PacketHeader) + at] = static_cast<char>(at % 8 == 4 ? random() % 4 : at % 16);
  PacketHeader header{};
  header.events = static_cast<std::uint32_t>(events);
  header.sequence = 7;
  seal_packet(packet.data(), header, bytes);
  return packet;
}

TEST(CompressedPacket, IsAnIntactPacketThatGivesBackItsRecords) {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  PacketCompressor compressor;
  for (int round = 0; round < 60; ++round) {
    const std::size_t bytes = round == 0 ? max_packet_size - sizeof(PacketHeader) : 1000 + random() % 9000;
    const std::string packet = packet_with(bytes, bytes / (round % 2 == 0 ? 8 : 20), random);
    const std::string_view smaller = compressor.compress(packet);
    ASSERT_TRUE(starts_with_intact_packet(smaller) && is_compressed(smaller));
    EXPECT_LT(smaller.size(), packet.size() / 2);
    EXPECT_EQ(load<PacketHeader>(smaller.data()).sequence, 7);
    EXPECT_EQ(original_size(smaller), packet.size());
    ASSERT_TRUE(decompress_records(smaller) == packet.substr(sizeof(PacketHeader))) << bytes;
  }
}

TEST(CompressedPacket, NoiseStaysAsItIs) {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  std::string packet(max_packet_size, '\0');
  std::ranges::generate(packet, [&] { return static_cast<char>(random()); });
  seal_packet(packet.data(), {}, packet.size() - sizeof(PacketHeader));
  EXPECT_TRUE(PacketCompressor().compress(packet) == packet);
}

TEST(CompressedPacket, ABrokenOneGivesNoMoreThanAPacketHolds) {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  const std::string intact(PacketCompressor().compress(packet_with(4000, 500, random)));
  for (int round = 0; round < 2000; ++round) {
    std::string broken = intact.substr(0, round % 8 == 0 ? sizeof(PacketHeader) + 1 + random() % 20 : intact.size());
    const std::size_t reach = std::min<std::size_t>(broken.size() - sizeof(PacketHeader), round % 2 == 0 ? 24 : 4000);
    broken[sizeof(PacketHeader) + random() % reach] = static_cast<char>(random());
    ASSERT_LE(decompress_records(broken).size(), max_packet_size);
  }
}

}  // namespace
}  // namespace hpctrace::test
