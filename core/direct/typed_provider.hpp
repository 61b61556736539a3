// An lttng-ust tracepoint provider, built at run time from a schema.
//
// lttng-ust's macros only fill in these same public structures. Doing so here lets one small library serve every
// source, and it has no destructor that would run before the last events.
#pragma once

#include <lttng/tracepoint-types.h>
#include <lttng/ust-events.h>

#include <deque>
#include <memory>

#include "core/format/correlation.hpp"
#include "core/format/slice_stack.hpp"

namespace hpctrace {

struct TypedEvent {
  std::int32_t rank;
  std::uint32_t thread;
  std::uint32_t depth;
  std::string_view label;
  OmpContext context;
  Values values;
};

class TypedTracepoint {
 public:
  TypedTracepoint(EventType type, const lttng_ust_probe_desc& provider);
  TypedTracepoint(const TypedTracepoint&) = delete;
  TypedTracepoint& operator=(const TypedTracepoint&) = delete;

  [[nodiscard]] const EventType& type() const { return type_; }
  void fire(const TypedEvent& event) const noexcept;

 private:
  friend class TypedProvider;

  struct Enumeration {
    std::string name;
    std::vector<lttng_ust_enum_entry> entries;
    std::vector<const lttng_ust_enum_entry*> entry_list;
    lttng_ust_enum_desc description;
    struct lttng_ust_type_enum type;
  };

  void add_field(std::string name, const lttng_ust_type_common* type, bool filterable = true);
  const lttng_ust_type_common* enumeration_for(const Field& field, const lttng_ust_probe_desc& provider);

  EventType type_;
  std::deque<std::string> names_;
  std::vector<std::unique_ptr<Enumeration>> enumerations_;
  std::vector<lttng_ust_event_field> fields_;
  std::vector<const lttng_ust_event_field*> field_list_;
  lttng_ust_tracepoint_class class_{};
  lttng_ust_event_desc description_{};
  lttng_ust_tracepoint tracepoint_{};

 public:
  const SliceRules rules{type_};
  const Field* const correlation = correlation_field(type_);
};

// lttng-ust keeps pointers into a provider, so one must never be destroyed.
class TypedProvider {
 public:
  explicit TypedProvider(std::vector<EventType> types);

  std::deque<TypedTracepoint>& tracepoints() { return tracepoints_; }

 private:
  std::string name_;
  lttng_ust_probe_desc description_{};
  std::deque<TypedTracepoint> tracepoints_;
  std::vector<const lttng_ust_event_desc*> events_;
  std::vector<lttng_ust_tracepoint*> call_sites_;
};

}  // namespace hpctrace
