// Analyses are written in the terms of the trace's model.
#pragma once

#include "trace/model/by_thread.hpp"

namespace hpctrace::analysis {

using namespace trace;
using trace::Event;

}  // namespace hpctrace::analysis
