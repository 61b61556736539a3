// How a run of one rank's events is arranged for zstd.
//
// Events fall into kinds: those of one type, made at one place. Most of a kind's attributes never change, and stand
// once in the table of kinds. Each of the others has a column of its differences from a base. What is left of an event
// is its thread, its kind and its time:
//
//   threads   runs of events of one thread
//   kinds     for each thread, a column that says 0 where the kind is the one that followed the last kind before
//   times     the gap since the event before, as a symbol and some raw bits. Kinds with like gaps share a class,
//             and each class has a column of symbols, so that zstd gives it a Huffman table of its own.
//
// The stored form is the size of the raw bits, those bits, and zstd frames. Together the frames hold the number of
// events and of sections, the size of each section, and the sections.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::packed {

inline constexpr std::size_t most_events = std::size_t{1} << 16;
inline constexpr std::size_t most_column_bytes = std::size_t{32} << 20;
inline constexpr std::size_t most_time_classes = 16;
inline constexpr trace::Time latest_time{std::int64_t{1} << 61};

// The types by the number that the columns give them. Null where there is none.
using TypeTable = std::vector<const trace::Type*>;

struct Section {
  enum : std::uint8_t {
    thread_table,  // For each thread: its number, and the size of its column of kinds.
    kind_types,
    kind_timing,   // Its class, times two; plus one if its gaps count from the last event of its own thread.
    kind_masks,    // The attributes that differ from the last kind of its type; those that have a column.
    kind_values,   // Those differences.
    column_table,  // For each column: its Rule; its register, if it has one; its step, or its size.
    texts,         // Labels, texts and lists, each once. An attribute holds the number of one; 0 is empty.
    thread_steps,  // How far on in the table each run's thread is.
    run_lengths,
    kinds,
    differences,
    clock_offsets,
    clock_errors,
    time_symbols  // And on, one for each class.
  };
};

// The attributes of an event. Its scalars follow, and then its texts and lists.
struct Attribute {
  enum : std::uint8_t { depth, site, path, label, omp_thread, parallel, first_scalar };
};
inline constexpr std::size_t most_attributes = Attribute::first_scalar + max_scalar_fields + max_variable_fields;

inline std::size_t attribute_count(const trace::Type& type) {
  return std::size_t{Attribute::first_scalar} + type.scalar_count + type.variable_count;
}

// In the column of kinds. Any other number is the kind's own, plus `first_known`.
struct KindCode {
  enum : std::uint8_t { as_before, next_new, first_known };
};

// What a column's values differ from.
enum class Base : std::uint8_t {
  own,     // Its last value.
  shared,  // The last value of any column with its register: the same field in other events, such as a request.
  thread,  // The event's thread.
  clock,   // The event's time. The value is a real number of seconds, as MPI_Wtime gives.
};

struct Rule {
  static constexpr std::uint8_t base_mask = 3;
  static constexpr std::uint8_t is_steady = 4;  // All its differences are one step.
  static constexpr std::uint8_t has_register = 8;
};
inline constexpr std::size_t register_count = 256;

// A clock's reading is stored as whole nanoseconds, and as how far its bits are from what those give.
inline std::uint64_t nanoseconds_of(std::uint64_t bits) {
  const auto seconds = std::bit_cast<double>(bits);
  return std::abs(seconds) < 4e9 ? static_cast<std::uint64_t>(std::llround(seconds * 1e9)) : 0;
}
inline std::uint64_t seconds_of(std::uint64_t nanoseconds) {
  return std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(nanoseconds)) / 1e9);
}

// A gap below 128 ns is its own symbol. The symbol of a longer one tells its length in bits and its first three.
struct TimeSymbol {
  static constexpr unsigned exact = 128;
  static constexpr unsigned escape = 255;  // All 64 bits are raw.

  static constexpr unsigned of(std::uint64_t gap) {
    if (gap < exact) return static_cast<unsigned>(gap);
    const auto bits = static_cast<unsigned>(std::bit_width(gap)) - 3;
    return std::min(exact + 4 * (bits - 5) + static_cast<unsigned>(gap >> bits & 3), escape);
  }
  // These two for symbols from `exact` up to `escape`.
  static constexpr unsigned raw_bits(unsigned symbol) { return (symbol - exact) / 4 + 5; }
  static constexpr std::uint64_t least(unsigned symbol) { return std::uint64_t{4 + symbol % 4} << raw_bits(symbol); }
};

}  // namespace hpctrace::packed
