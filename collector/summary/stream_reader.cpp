#include "collector/summary/stream_reader.hpp"

namespace hpctrace::summary {

Streams by_stream(std::span<Packet> packets) {
  Streams streams;
  for (Packet& packet : packets) streams[packet.header().stream.thread].push_back(&packet);
  return streams;
}

void hold_back_last_polls(std::span<Packet> packets) {
  std::map<std::uint32_t, Packet*> last;
  for (Packet& packet : packets) {
    if (packet.header().events != 0) last[packet.header().stream.thread] = &packet;
  }
  for (const auto& [stream, packet] : last) packet->is_open = true;
}

std::vector<std::string_view> packets_in(std::string_view bytes) {
  std::vector<std::string_view> packets;
  for (; !bytes.empty(); bytes.remove_prefix(packets.back().size()))
    packets.push_back(bytes.substr(0, load<PacketHeader>(bytes.data()).size));
  return packets;
}

void StreamReader::advance_slowly() {
  if (const std::uint64_t lost = std::exchange(gap_[0], 0)) position += lost - 1;
  for (; !packets_.empty(); packets_ = packets_.subspan(1), is_in_packet_ = false) {
    Packet& packet = *packets_.front();
    // In a packet that needs no care, `advance` has just failed to decode.
    const bool may_decode = is_in_packet_ ? is_careful_ : open_packet();
    if (gap_[0] != 0) return;
    if (may_decode && (!packet.is_open || position < settled_) && decode()) return;
    if (packet.is_open && position < packet.header().first_event + packet.header().events) break;
    if (packet.is_open) continue;
    packet.is_read = true;
    if (!decoder_.at_end()) has_broken_record = true;
    if ((packet.header().flags & PacketHeader::ends_stream) != 0) end = packet.header();
  }
  time_ = never;
}

// False if it has no record for us.
bool StreamReader::open_packet() {
  const Packet& packet = *packets_.front();
  const PacketHeader header = packet.header();
  decoder_.continue_with({});
  is_careful_ = true;
  if (header.first_event > position) {
    gap_[0] = header.first_event - position;
    form_ = forms_.find(core::lost_enter);
    time_ = std::min(header.first_ticks, Ticks{count(never) - 1});
    if (form_ == nullptr) throw Error("the schema of the core's events is damaged");
    return false;
  }
  if (position - header.first_event >= header.events) return false;
  if (packet.is_open) {
    decoder_.start_packet(packet.records(), header.first_ticks);
    settled_ = 0;
    for (std::uint64_t event = header.first_event; decode(); ++event) {
      if (!form_->is_provisional) settled_ = event + 1;
    }
  }
  decoder_.start_packet(packet.records(), header.first_ticks);
  for (std::uint64_t event = header.first_event; event < position; ++event) {
    if (!decode()) return false;
  }
  is_in_packet_ = true;
  is_careful_ = packet.is_open;
  return true;
}

}  // namespace hpctrace::summary
