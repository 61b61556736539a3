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

bool StreamReader::jump() {
  constexpr std::ptrdiff_t size = record_header_size + sizeof(Ticks);
  for (; rest_.end - rest_.begin >= std::ptrdiff_t{record_header_size}; rest_.begin += size) {
    if (load<EventId>(rest_.begin) % literal_bit != core::time_jump.id) return decode();
    if (rest_.end - rest_.begin < size) break;
    rest_.since = load<Ticks>(rest_.begin + record_header_size);
  }
  return false;
}

const char* StreamReader::read_variables(const char* at, const Form& form) {
  for (std::string_view& variable : std::span(variables_).first(form.variable_count)) {
    const std::size_t size = rest_.end - at >= 2 ? load<std::uint16_t>(at) : SIZE_MAX;
    if (size > max_variable_bytes || rest_.end - at - 2 < static_cast<std::ptrdiff_t>(size)) return nullptr;
    variable = {at + 2, size};
    at += 2 + size;
  }
  return at;
}

void StreamReader::start_packet(const Packet& packet) {
  history.clear();
  rest_ = {packet.records().data(), packet.bytes.data() + packet.bytes.size(), packet.header().first_ticks};
}

void StreamReader::advance_slowly() {
  if (const std::uint64_t lost = std::exchange(gap_, 0)) position += lost - 1;
  for (; !packets_.empty(); packets_ = packets_.subspan(1), is_in_packet_ = false) {
    Packet& packet = *packets_.front();
    // In a packet that needs no care, `advance` has just failed to decode.
    const bool may_decode = is_in_packet_ ? is_careful_ : open_packet();
    if (gap_ != 0) return;
    if (may_decode && (!packet.is_open || position < settled_) && decode()) return;
    if (packet.is_open && position < packet.header().first_event + packet.header().events) break;
    if (packet.is_open) continue;
    packet.is_read = true;
    if (rest_.begin != rest_.end) has_broken_record = true;
    if ((packet.header().flags & PacketHeader::ends_stream) != 0) end = packet.header();
  }
  time_ = never;
}

// False if it has no record for us.
bool StreamReader::open_packet() {
  const Packet& packet = *packets_.front();
  const PacketHeader header = packet.header();
  rest_ = {};
  is_careful_ = true;
  if (header.first_event > position) {
    gap_ = literal_[0] = header.first_event - position;
    scalars_ = literal_.data();
    form_ = forms_.find(core::lost_enter);
    time_ = std::min(header.first_ticks, Ticks{count(never) - 1});
    if (form_ == nullptr) throw Error("the schema of the core's events is damaged");
    return false;
  }
  if (position - header.first_event >= header.events) return false;
  if (packet.is_open) {
    start_packet(packet);
    settled_ = 0;
    for (std::uint64_t event = header.first_event; decode(); ++event) {
      if (!form_->is_provisional) settled_ = event + 1;
    }
  }
  start_packet(packet);
  for (std::uint64_t event = header.first_event; event < position; ++event) {
    if (!decode()) return false;
  }
  is_in_packet_ = true;
  is_careful_ = packet.is_open;
  return true;
}

}  // namespace hpctrace::summary
