// Reads one stream's records from where an earlier reading stopped, out of packets that may overlap or leave gaps.
#pragma once

#include <optional>
#include <span>

#include "collector/summary/forms.hpp"
#include "core/format/packet.hpp"
#include "core/format/values.hpp"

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

// Changes the scalars that a record's header names, and returns the end of those. Null if they make no sense.
[[gnu::always_inline]] inline const char* read_scalars(const char* at, const char* end, std::uint64_t header,
                                                       const Form& form, Scalars& row) {
  for (unsigned changed = (header >> 16) & 0xffff; changed != 0; changed &= changed - 1) {
    const auto slot = static_cast<unsigned>(std::countr_zero(changed));
    const int width = form.scalar_widths[slot];
    if (width == 0 || end - at < width) return nullptr;
    row[slot] = width == 8 ? load<std::uint64_t>(at) : width == 4 ? load<std::uint32_t>(at) : load<std::uint8_t>(at);
    at += width;
  }
  return at;
}

// It stands at one record. A gap reads as core::lost_enter.
// It does what RecordDecoder does, but lets the fold read runs of plain calls by itself.
class StreamReader {
 public:
  // Records in a packet, and the time of the one before them. To decode one twice does no harm.
  struct Run {
    const char* begin = nullptr;
    const char* end = nullptr;
    Ticks since{};
  };

  StreamReader(Forms& forms, std::span<Packet* const> packets, std::uint64_t first_event)
      : position(first_event), forms_(forms), packets_(packets) {
    advance_slowly();
  }
  // It points into itself.
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  // `never` once there are no more.
  [[nodiscard]] Ticks time() const { return time_; }
  [[nodiscard]] const Form& form() const { return *form_; }
  [[nodiscard]] Values values() const { return {scalars_, variables_.data()}; }
  [[nodiscard]] const std::uint64_t* scalars() const { return scalars_; }

  void advance() { go_on(rest_, 1); }

  // From its record on. Empty where the packet is open.
  [[nodiscard]] Run run() const { return is_careful_ ? Run{} : Run{record_, rest_.end, before_}; }
  // After so many events of that run.
  [[gnu::always_inline]] void go_on(const Run& rest, std::uint64_t events) {
    position += events;
    rest_ = rest;
    if (is_careful_ || !decode()) [[unlikely]]
      advance_slowly();
  }

  std::uint64_t position;           // The number of its record in the stream.
  std::optional<PacketHeader> end;  // Once it has come to the packet that ends the stream.
  bool has_broken_record = false;
  History history;

 private:
  [[gnu::always_inline]] bool decode() {
    if (rest_.end - rest_.begin < std::ptrdiff_t{record_header_size}) return false;
    const auto header = load<std::uint64_t>(rest_.begin);
    const auto id = static_cast<EventId>(header % literal_bit);
    if (id == core::time_jump.id) [[unlikely]]
      return jump();
    const Form* form = forms_(id);
    if (form == nullptr) return false;
    Scalars& row = (header & literal_bit) != 0 ? literal_ : history.row(id);
    const char* next = read_scalars(rest_.begin + record_header_size, rest_.end, header, *form, row);
    if (next != nullptr && form->variable_count != 0) next = read_variables(next, *form);
    if (next == nullptr) return false;
    form_ = form;
    scalars_ = row.data();
    record_ = std::exchange(rest_.begin, next);
    before_ = rest_.since;
    time_ = rest_.since = before_ + (header >> 32);
    return true;
  }
  bool jump();
  const char* read_variables(const char* at, const Form& form);
  void advance_slowly();
  bool open_packet();
  void start_packet(const Packet& packet);

  Forms& forms_;
  std::span<Packet* const> packets_;  // The one being read comes first.
  Run rest_;
  const char* record_ = nullptr;
  Ticks before_{};
  const Form* form_ = nullptr;
  Ticks time_ = never;
  const std::uint64_t* scalars_ = nullptr;
  std::array<std::string_view, max_variable_fields> variables_;
  Scalars literal_{};
  bool is_in_packet_ = false;
  bool is_careful_ = true;     // At a gap, and in a packet that is open.
  std::uint64_t settled_ = 0;  // In an open packet: the records before this one no longer change.
  std::uint64_t gap_ = 0;
};

}  // namespace hpctrace::summary
