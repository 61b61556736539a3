#pragma once

#include "trace/model/event.hpp"

namespace hpctrace::trace {

// What to call the OpenMP slice that this event enters: "parallel", "static_loop", "critical_wait".
inline std::string construct_name(const Event& event) {
  const Field* kind = event.type->variant;
  if (kind == nullptr) return event.type->stem;
  return std::string(event.label_of(kind)) + (event.is(omp::lock_wait_enter) ? "_wait" : "");
}

}  // namespace hpctrace::trace
