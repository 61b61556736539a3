// Events as every reader gives them and every analysis takes them: typed, named, nested, and in nanoseconds.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "core/format/location.hpp"
#include "core/format/slice_stack.hpp"

namespace hpctrace::trace {

// Since the trace's origin.
using Time = std::chrono::nanoseconds;
inline constexpr Time never = Time::max();

inline double to_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

using SiteId = std::uint32_t;
inline constexpr SiteId unknown_site = 0;

// A node of the catalog's tree of call paths.
using PathId = std::uint32_t;
inline constexpr PathId no_path = 0;

struct Type : EventType {
  Type(EventType parsed, std::uint32_t catalog_index)
      : EventType(std::move(parsed)), index(catalog_index), rules(*this) {
    for (const Field& field : fields) {
      if (field.kind == FieldKind::site) site = &field;
      if (field.kind == FieldKind::duration) has_duration = true;
    }
    if (is_openmp() && !fields.empty() && fields.front().kind == FieldKind::enumeration) variant = fields.data();
  }
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;

  // Whether its events may have a call path. A task has that of its region, or of its creation.
  [[nodiscard]] bool has_path() const {
    return site != nullptr || is(omp::implicit_task_enter, omp::team_enter, omp::task_enter);
  }

  std::uint32_t index;  // Dense, for tables.
  SliceRules rules;
  const Field* site = nullptr;
  const Field* variant = nullptr;  // Tells one OpenMP construct of this type from another.
  bool has_duration = false;
};

struct Event {
  const Type* type = nullptr;
  Time time{};
  int rank = 0;
  std::uint32_t thread = 0;  // A Location's number.
  std::uint32_t depth = 0;   // Of a slice, from 1.
  std::string_view label;    // Of an _enter.
  SiteId site = unknown_site;
  PathId path = no_path;  // From the thread's start to `site`.
  OmpContext context;
  Values values;

  [[nodiscard]] Location location() const { return Location::of(thread); }

  [[nodiscard]] bool is(const auto&... declarations) const { return type->is(declarations...); }
  // Its fields by name. The catalog has checked that the trace has them all.
  template <const auto& declaration>
  [[nodiscard]] FieldsOf<declaration> as() const {
    if (!is(declaration)) [[unlikely]]
      throw std::logic_error("an event was read as another");
    return values.as<declaration>();
  }
  template <const auto& declaration>
  [[nodiscard]] std::optional<FieldsOf<declaration>> get_if() const {
    return is(declaration) ? std::optional(values.as<declaration>()) : std::nullopt;
  }
  [[nodiscard]] std::uint8_t variant() const {
    return type->variant != nullptr ? static_cast<std::uint8_t>(values.scalars[0]) : 0;
  }

  // For code that goes through all of a type's fields. A null one reads as 0 or empty.
  [[nodiscard]] std::uint64_t bits(const Field* field) const {
    return field != nullptr && !field->is_variable() ? values.scalars[field->slot] : 0;
  }
  [[nodiscard]] std::string_view text(const Field* field) const {
    return field != nullptr && field->is_variable() ? values.variables[field->slot] : std::string_view();
  }
  [[nodiscard]] std::string_view label_of(const Field* field) const {
    return field != nullptr ? field->label(bits(field)) : std::string_view();
  }
};

class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void add(const Event& event) = 0;
};

// Events in time order.
class EventSource {
 public:
  virtual ~EventSource() = default;
  // `never` once there are no more.
  [[nodiscard]] virtual Time next_time() const = 0;
  // Gives the next event, and all others before `limit`.
  virtual void read_until(Time limit, EventSink& sink) = 0;
};

// What an analysis works out once for each type.
template <class Entry>
class PerType {
 public:
  Entry& operator[](const Type& type) {
    if (type.index >= entries_.size()) [[unlikely]]
      entries_.resize(type.index + 1);
    std::unique_ptr<Entry>& entry = entries_[type.index];
    if (!entry) [[unlikely]]
      entry = std::make_unique<Entry>(type);
    return *entry;
  }

 private:
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace hpctrace::trace
