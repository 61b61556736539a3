// Reads one stream's records from where an earlier reading stopped, out of packets that may overlap or leave gaps.
#pragma once

#include <span>

#include "collector/summary/forms.hpp"
#include "core/format/packet.hpp"
#include "core/format/record_decoder.hpp"

namespace hpctrace::summary {

struct Packet {
  std::string_view bytes;
  bool is_open = false;  // A copy of one that its writer still adds to.
  bool is_read = false;  // To its end.

  [[nodiscard]] PacketHeader header() const { return load<PacketHeader>(bytes.data()); }
  [[nodiscard]] std::string_view records() const { return bytes.substr(sizeof(PacketHeader)); }
};

// Each stream's packets, in their order.
using Streams = std::map<std::uint32_t, std::vector<Packet*>>;
Streams by_stream(std::span<Packet> packets);

// Marks each stream's last records as open. A thread that was polling when it died then still shows that.
void hold_back_last_polls(std::span<Packet> packets);

// The packets that lie one after another in `bytes`, which are our own.
std::vector<std::string_view> packets_in(std::string_view bytes);

inline constexpr Ticks never{UINT64_MAX};

// It stands at one record. A gap reads as core::lost_enter.
class StreamReader {
 public:
  StreamReader(Forms& forms, std::span<Packet* const> packets, std::uint64_t first_event)
      : position(first_event), forms_(forms), packets_(packets) {
    advance_slowly();
  }

  // `never` once there are no more.
  [[nodiscard]] Ticks time() const { return time_; }
  [[nodiscard]] const Form& form() const { return *form_; }
  [[nodiscard]] Values values() const { return gap_[0] != 0 ? Values{gap_.data()} : decoder_.values(); }
  // Not of a gap.
  [[nodiscard]] const std::uint64_t* scalars() const { return decoder_.values().scalars; }

  [[gnu::always_inline]] void advance() {
    ++position;
    if (is_careful_ || !decode()) [[unlikely]]
      advance_slowly();
  }

  std::uint64_t position;           // The number of its record in the stream.
  std::optional<PacketHeader> end;  // Once it has come to the packet that ends the stream.
  bool has_broken_record = false;

 private:
  [[gnu::always_inline]] bool decode() {
    const bool found = decoder_.next([this](EventId id) { return form_ = forms_(id); });
    time_ = decoder_.ticks();
    return found;
  }
  void advance_slowly();
  bool open_packet();

  Forms& forms_;
  std::span<Packet* const> packets_;  // The one being read comes first.
  const Form* form_ = nullptr;
  Ticks time_ = never;
  bool is_in_packet_ = false;
  bool is_careful_ = true;     // At a gap, and in a packet that is open.
  std::uint64_t settled_ = 0;  // In an open packet: the records before this one no longer change.
  std::array<std::uint64_t, 1> gap_{};
  RecordDecoder decoder_;
};

}  // namespace hpctrace::summary
