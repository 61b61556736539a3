// All that `hpctrace report` says, as plain data. Text and JSON are views of it.
#pragma once

#include <functional>

#include "analysis/findings/findings.hpp"
#include "analysis/functions/function_profile.hpp"
#include "analysis/functions/node_use.hpp"
#include "analysis/mpi/traffic_summary.hpp"
#include "analysis/profile/call_profile.hpp"
#include "analysis/steps/steps.hpp"
#include "analysis/waits/wait_states.hpp"
#include "trace/model/trace.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis {

template <class... Each>
struct Results : Overview, Each... {
  bool is_profile_only = false;
};

// Naming a result here runs its analysis, and all that that needs. The order does not matter.
struct Report : Results<CallProfile, FunctionProfile, NodeUse, TrafficSummary, WaitStates, Steps, Findings> {};

// All processes call it together, with the same trace. The root gets the report.
// Each worker calls `prepare` before it reads, to add analyses of its own.
Report make_report(trace::Trace& trace, trace::Workers& processes, const Selection& selection = {},
                   const Tuning& tuning = {}, const std::function<void(Pass&)>& prepare = {});
// With only the CallProfile, the FunctionProfile and the NodeUse, and several times as fast.
Report make_profile(trace::Trace& trace, trace::Workers& processes, const Selection& selection = {},
                    const Tuning& tuning = {});

}  // namespace hpctrace::analysis
