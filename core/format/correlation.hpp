// A wrapped call's correlation_id follows from the order of events, so a ring leaves it out: storing it would double
// the size of a call in a loop. Finishing and direct mode fill it in.
#pragma once

#include "core/format/record_decoder.hpp"

namespace hpctrace {

inline constexpr std::string_view wrapped_group = "wrapped";
inline constexpr const char* correlation_id_field = "correlation_id";

// Null unless the type is a wrapped call's, as a ring holds it.
inline const Field* correlation_field(const EventType& type) {
  const Field* field = type.group == wrapped_group ? type.find(correlation_id_field) : nullptr;
  return field != nullptr && !field->is_variable() ? field : nullptr;
}

// The result points into `copy`.
inline Values with_correlation(Values values, const Field& field, std::uint64_t id, Scalars& copy) {
  std::copy_n(values.scalars, copy.size(), copy.begin());
  copy.at(field.slot) = id;
  return {copy.data(), values.variables};
}

}  // namespace hpctrace
