#pragma once

#include "trace/clocks/causality.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::clocks {

// The same nodes, each with the correction that lets no effect come before its cause. The first is the reference.
std::vector<trace::NodeTiming> solve(const Delays& delays, std::vector<trace::NodeTiming> nodes);

}  // namespace hpctrace::clocks
