#include "collector/summary/saved_totals.hpp"

#include <ranges>

namespace hpctrace::summary {
namespace {

// A packet's number is the time of its saving in microseconds, and then its place among that saving's packets.
constexpr int place_bits = 16;

}  // namespace

std::string as_packets(std::string_view saved, std::uint64_t process, std::int32_t rank, ClockSample now) {
  constexpr std::size_t room = max_packet_size - sizeof(PacketHeader);
  PacketHeader header{};
  header.stream = {process, rank, totals_stream};
  header.sequence = static_cast<std::uint64_t>(now.monotonic / 1000) << place_bits;
  header.first_event = saved.size();
  header.sealed_at = now;
  std::string packets;
  for (std::size_t at = 0; at < saved.size(); at += room, ++header.sequence) {
    const std::size_t start = packets.size();
    packets.append(sizeof header, '\0').append(saved.substr(at, room));
    seal_packet(&packets[start], header, packets.size() - start - sizeof header);
  }
  return packets;
}

std::optional<std::string> latest_saving(std::span<const std::string_view> packets) {
  std::map<std::uint64_t, std::map<std::uint64_t, Packet>> savings;
  for (const std::string_view bytes : packets) {
    const Packet packet{bytes};
    savings[packet.header().sequence >> place_bits][packet.header().sequence] = packet;
  }
  for (const auto& [time, parts] : std::views::reverse(savings)) {
    std::string saved;
    for (const auto& [number, part] : parts) saved += part.records();
    if (saved.size() == parts.begin()->second.header().first_event) return saved;
  }
  return std::nullopt;
}

}  // namespace hpctrace::summary
