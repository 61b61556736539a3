// The fields of an event whose layout is known only at run time, and their encoding as core/format/record.hpp has it.
#pragma once

#include "core/format/record.hpp"

namespace hpctrace::user {

template <std::size_t scalar_count>
struct RuntimeFields {
  const std::uint64_t* scalars;
  const std::uint8_t* widths;
  std::span<const Text> texts;
};

// RingWriter::append finds these overloads by their argument's namespace.
// A leading Site is only there for the recorder to learn its module: it is among the scalars too.

template <std::size_t count>
std::size_t record_size_bound(const RuntimeFields<count>& fields) {
  std::size_t size = record_header_size + 8 * count;
  for (const Text text : fields.texts) size += 2 + text.size();
  return size;
}

template <std::size_t count>
std::size_t record_size_bound(const Site& /*site*/, const RuntimeFields<count>& fields) {
  return record_size_bound(fields);
}

template <Layout layout, std::size_t count>
[[gnu::always_inline]] inline char* encode_record(char* start, History& history, EventId id, std::uint64_t elapsed,
                                                  const RuntimeFields<count>& fields) {
  static_assert(layout == Layout::compact);
  char* cursor = start + record_header_size;
  std::uint64_t header = elapsed << 32 | id;
  Scalars& last = history.row(id);
#pragma GCC unroll 16
  for (std::size_t slot = 0; slot < count; ++slot) {
    if (last[slot] == fields.scalars[slot]) continue;
    last[slot] = fields.scalars[slot];
    store(cursor, last[slot]);  // All eight bytes, of which its width stays.
    cursor += fields.widths[slot];
    header |= std::uint64_t{1} << (16 + slot);
  }
  for (const Text text : fields.texts)
    cursor = std::ranges::copy(text, store(cursor, static_cast<std::uint16_t>(text.size()))).out;
  store(start, header);
  return cursor;
}

template <Layout layout, std::size_t count>
[[gnu::always_inline]] inline char* encode_record(char* start, History& history, EventId id, std::uint64_t elapsed,
                                                  const Site& /*site*/, const RuntimeFields<count>& fields) {
  return encode_record<layout>(start, history, id, elapsed, fields);
}

}  // namespace hpctrace::user
