// Event declarations as data. Every trace carries them as text, so reading it needs no source's code:
//
//   ID PROVIDER:NAME GROUP FIELD:CODE...      one line for each event
#pragma once

#include <string>
#include <vector>

#include "core/events/sources.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

enum class FieldKind : std::uint8_t { signed_, unsigned_, hex, real, enumeration, site, duration, text, list };

struct Field {
  struct Label {
    std::string name;
    std::int32_t value;
  };

  std::string name;
  std::string code;
  FieldKind kind{};
  std::uint8_t width = 0;  // In bytes; 0 for a text or list.
  std::uint8_t slot = 0;   // Its place among the event's scalars, or among its texts and lists.
  std::vector<Label> labels;

  [[nodiscard]] bool is_variable() const { return width == 0; }
  // A wide enumeration is C's, and so an int.
  [[nodiscard]] bool is_signed() const {
    return kind == FieldKind::signed_ || (kind == FieldKind::enumeration && width > 1);
  }
  // Scalars are kept as zero-extended bits. This restores the sign.
  [[nodiscard]] std::int64_t widen(std::uint64_t bits) const {
    const int spare = is_signed() ? 64 - 8 * width : 0;
    return static_cast<std::int64_t>(bits << spare) >> spare;
  }
  [[nodiscard]] std::string_view label(std::uint64_t value) const;
};

enum class Shape : std::uint8_t { instant, enter, exit };

struct EventType {
  EventId id = 0;
  std::string provider;
  std::string name;
  std::string group;
  std::vector<Field> fields;

  // The id of its declaration in core/events/, whatever id the trace gave it. Calls of functions have none.
  EventId declared = event_id_limit;
  Source source = Source::other;
  Shape shape = Shape::instant;
  std::string stem;  // The name without _enter or _exit.
  std::array<std::uint8_t, max_scalar_fields> scalar_widths{};
  std::uint8_t scalar_count = 0;
  std::uint8_t variable_count = 0;
  bool waits_for_device = false;  // Either end of such a slice.

  [[nodiscard]] std::string full_name() const { return provider + ":" + name; }
  // The schema line without its id.
  [[nodiscard]] std::string signature() const;
  [[nodiscard]] const Field* find(std::string_view field_name) const;
  // Whether it is one of these.
  [[nodiscard]] bool is(const auto&... declarations) const { return (... || (declared == declarations.id)); }
  // Whether it is either end of a slice that one of these begins.
  [[nodiscard]] bool is_slice(const auto&... enters) const {
    return (... || (declared == enters.id || declared == enters.id + 1));
  }
  [[nodiscard]] bool is_openmp() const { return source == Source::openmp; }
  [[nodiscard]] bool is_mpi() const { return source == Source::mpi; }
  [[nodiscard]] bool is_core() const { return source == Source::core; }
  // Either end of a region that the program has named.
  [[nodiscard]] bool is_user_region() const { return is_slice(user::region_enter); }
  // Its first field is the number of its name.
  [[nodiscard]] bool is_named() const {
    return is_user_region() || (declared >= kokkos::ids.first && declared <= gpu::activity.id);
  }
  // Calls say in which OpenMP team and region they were made.
  [[nodiscard]] bool has_omp_context() const { return shape == Shape::enter && !is_openmp() && !is_core(); }
};

std::string schema_text(std::string_view provider, std::span<const Declaration> declarations);

// The schema line of one of the events in core/events/.
std::string schema_line(const Declaration& event);

// Throws Error unless the type has the fields of its declaration, if it has one, and in their order.
void check_against_declaration(const EventType& type);
Error missing_field(const EventType& type, std::string_view field);

// Both throw Error on a line that is not well formed.
EventType parse_event_type(std::string_view line);
std::vector<EventType> parse_schema(std::string_view text);

}  // namespace hpctrace
