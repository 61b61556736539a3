#pragma once

#include "trace/symbols/symbolizer.hpp"

namespace hpctrace::trace {

// Whether a function of this name could have caused such an event.
CalleeTest callee_test(const Type& type);

}  // namespace hpctrace::trace
