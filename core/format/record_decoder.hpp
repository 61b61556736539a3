// Reads back what record.hpp writes, and trusts none of it.
#pragma once

#include "core/events/core.hpp"
#include "core/format/record.hpp"
#include "core/format/schema.hpp"
#include "core/format/values.hpp"
#include "core/support/clock.hpp"

namespace hpctrace {

class RecordDecoder {
 public:
  void start_packet(std::string_view records, Ticks first) {
    history_.clear();
    continue_with(records);
    ticks_ = first;
  }

  void continue_with(std::string_view records) {
    cursor_ = records.data();
    end_ = cursor_ + records.size();
  }

  [[nodiscard]] bool at_end() const { return cursor_ == end_; }

  // `type_of` gives the EventType of an id, or null. False at the end, and at a record that makes no sense.
  template <class Lookup>
  bool next(const Lookup& type_of) {
    for (;;) {
      if (room() < record_header_size) return false;
      const auto header = load<std::uint64_t>(cursor_);
      id_ = static_cast<EventId>(header % literal_bit);
      if (id_ != core::time_jump.id) [[likely]] {
        const EventType* type = type_of(id_);
        return type != nullptr && read_fields(header, *type);
      }
      if (room() < record_header_size + sizeof ticks_) return false;
      ticks_ = load<Ticks>(cursor_ + record_header_size);
      cursor_ += record_header_size + sizeof ticks_;
    }
  }

  [[nodiscard]] EventId id() const { return id_; }
  [[nodiscard]] Ticks ticks() const { return ticks_; }
  // Whether its scalars are all from the History.
  [[nodiscard]] bool repeats_values() const { return repeats_values_; }
  [[nodiscard]] Values values() const { return {scalars_, variables_.data()}; }

 private:
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(end_ - cursor_); }

  bool read_fields(std::uint64_t header, const EventType& type) {
    const char* at = cursor_ + record_header_size;
    Scalars& row = (header & literal_bit) != 0 ? literal_ : history_.row(id_);
    for (unsigned changed = (header >> 16) & 0xffff; changed != 0; changed &= changed - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(changed));
      const int width = type.scalar_widths[slot];
      if (width == 0 || end_ - at < width) return false;
      row[slot] = width == 8 ? load<std::uint64_t>(at) : width == 4 ? load<std::uint32_t>(at) : load<std::uint8_t>(at);
      at += width;
    }
    for (unsigned slot = 0; slot < type.variable_count; ++slot) {
      if (end_ - at < 2) return false;
      const auto size = load<std::uint16_t>(at);
      if (size > max_variable_bytes || end_ - at - 2 < size) return false;
      variables_[slot] = {at + 2, size};
      at += 2 + size;
    }
    scalars_ = row.data();
    repeats_values_ = (header & 0xffff'0000) == 0;
    ticks_ = ticks_ + (header >> 32);
    cursor_ = at;
    return true;
  }

  const char* cursor_ = nullptr;
  const char* end_ = nullptr;
  Ticks ticks_{};
  EventId id_ = 0;
  bool repeats_values_ = false;
  const std::uint64_t* scalars_ = nullptr;
  std::array<std::string_view, max_variable_fields> variables_;
  Scalars literal_{};
  History history_;
};

}  // namespace hpctrace
