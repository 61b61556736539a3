#pragma once

#include "core/support/text.hpp"
#include "trace/model/event.hpp"

namespace hpctrace {

inline std::string time_text(trace::Time time) { return format_seconds(trace::to_seconds(time)); }

}  // namespace hpctrace
