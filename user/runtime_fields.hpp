// The fields of a wrapped call, whose layout is known only at run time, and their encoding as core/format/record.hpp
// has it.
#pragma once

#include "core/format/record.hpp"

namespace hpctrace::user {

// In the event, the correlation id follows the plug-in's scalars, and is never stored. An enter's site comes last.
template <std::size_t count>
struct RuntimeFields {
  const std::uint64_t* scalars;
  const std::uint8_t* widths;
  std::span<const Text> texts;
};

// RingWriter::append finds these overloads by their argument's namespace.

template <std::size_t count, class... Sites>
std::size_t record_size_bound(const RuntimeFields<count>& fields, const Sites&... /*site*/) {
  std::size_t size = record_header_size + 8 * (count + sizeof...(Sites));
  for (const Text text : fields.texts) size += 2 + text.size();
  return size;
}

template <Layout layout, std::size_t count, class... Sites>
[[gnu::always_inline]] inline char* encode_record(char* start, History& history, EventId id, std::uint64_t elapsed,
                                                  const RuntimeFields<count>& fields, const Sites&... site) {
  static_assert(layout == Layout::compact);
  char* cursor = start + record_header_size;
  std::uint64_t header = elapsed << 32 | id;
  Scalars& last = history.row(id);
  const auto put = [&](std::size_t slot, std::uint64_t value, std::size_t width) __attribute__((always_inline)) {
    last[slot] = value;
    store(cursor, value);  // All eight bytes, of which its width stays.
    cursor += width;
    header |= std::uint64_t{1} << (16 + slot);
  };
#pragma GCC unroll 16
  for (std::size_t slot = 0; slot != count; ++slot) {
    if (last[slot] != fields.scalars[slot]) [[unlikely]]
      put(slot, fields.scalars[slot], fields.widths[slot]);
  }
  if constexpr (sizeof...(Sites) == 1) {
    if (last[count + 1] != bits_of(site...)) [[unlikely]]
      put(count + 1, bits_of(site...), 8);
  }
  for (const Text text : fields.texts)
    cursor = std::ranges::copy(text, store(cursor, static_cast<std::uint16_t>(text.size()))).out;
  store(start, header);
  return cursor;
}

}  // namespace hpctrace::user
