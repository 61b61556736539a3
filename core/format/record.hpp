// One event in a packet:
//
//   +--------+-------------+---------------------------+-----------------+--------------------------------+
//   | id: 16 | changed: 16 | ticks since the last: 32  | changed scalars | each text or list: size, bytes |
//   +--------+-------------+---------------------------+-----------------+--------------------------------+
//
// Writer and reader both keep the last value of each scalar, in a History that starts at zero with each packet.
// Bit i of `changed` says that scalar i differs and follows, so a call in a loop costs little more than its
// header. A literal record holds every scalar and leaves the History alone, so it can be updated in place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/events/event.hpp"

namespace hpctrace {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::size_t record_header_size = 8;
inline constexpr std::size_t max_record_size =
    record_header_size + 8 * max_scalar_fields + max_variable_fields * (2 + max_variable_bytes);
inline constexpr EventId literal_bit = 0x8000;

enum class Layout : bool { compact, literal };

using Scalars = std::array<std::uint64_t, max_scalar_fields>;

// Events share rows, which keeps the History small enough to clear for each packet.
class History {
 public:
  static constexpr std::size_t rows = 32;

  Scalars& row(EventId id) { return rows_[id % rows]; }
  void clear() { rows_ = {}; }

 private:
  std::array<Scalars, rows> rows_{};
};

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
char* store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <class T>
std::uint64_t bits_of(T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint8_t>>;
  return std::bit_cast<Bits>(value);
}

inline std::string_view bytes_of(Text text) { return text.substr(0, max_variable_bytes); }
inline std::string_view bytes_of(List list) {
  return {reinterpret_cast<const char*>(list.data()), std::min(list.size_bytes(), max_variable_bytes)};
}

template <class... Fields>
std::size_t record_size_bound(const Fields&... values) {
  [[maybe_unused]] const auto size = []<class T>(const T& value) {
    if constexpr (VariableField<T>) {
      return 2 + bytes_of(value).size();
    } else {
      return sizeof value;
    }
  };
  return (record_header_size + ... + size(values));
}

// Returns the record's end.
template <Layout layout, class... Fields>
[[gnu::always_inline]] inline char* encode_record(char* start, History& history, EventId id, std::uint64_t elapsed,
                                                  const Fields&... values) {
  char* cursor = start + record_header_size;
  std::uint64_t header = elapsed << 32 | id | (layout == Layout::literal ? literal_bit : 0);
  unsigned slot = 0;
  [[maybe_unused]] const auto put_scalar = [&]<class T>(const T& value) __attribute__((always_inline)) {
    if constexpr (!VariableField<T>) {
      // A branch, because arguments mostly repeat: it then costs one compare and no store.
      std::uint64_t& last = history.row(id)[slot];
      if (layout == Layout::literal || last != bits_of(value)) {
        if (layout == Layout::compact) last = bits_of(value);
        cursor = store(cursor, value);
        header |= std::uint64_t{1} << (16 + slot);
      }
      ++slot;
    }
  };
  [[maybe_unused]] const auto put_variable = [&]<class T>(const T& value) {
    if constexpr (VariableField<T>) {
      const std::string_view bytes = bytes_of(value);
      cursor = std::ranges::copy(bytes, store(cursor, static_cast<std::uint16_t>(bytes.size()))).out;
    }
  };
  (put_scalar(values), ...);
  (put_variable(values), ...);
  store(start, header);
  return cursor;
}

}  // namespace hpctrace
