// One of our tracepoints, as an LTTng trace describes it. Its type is worked out from that description, because a
// snapshot or a filter may have left no schema.
#pragma once

#include <babeltrace2/babeltrace.h>

#include "trace/model/catalog.hpp"

namespace hpctrace::direct {

class EventClass {
 public:
  struct Decoded {
    int rank;
    std::uint32_t thread;
    Values values;
  };

  EventClass(const bt_event_class* event_class, trace::Catalog& catalog);

  // Null for an event that is not ours.
  [[nodiscard]] const trace::Type* type() const { return type_; }
  Decoded decode(const bt_event* event);

 private:
  const trace::Type* type_ = nullptr;
  std::vector<std::uint64_t> members_;  // For each field of the type, its place in the payload.
  Scalars scalars_{};
  std::array<std::string_view, max_variable_fields> variables_;
  std::vector<std::uint64_t> list_;
};

}  // namespace hpctrace::direct
