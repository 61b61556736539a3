// Finds the call that comes once in each step of a thread's main loop.
//
// Every call that repeats through much of the run is a candidate, and so is each burst of it. The main loop is that of
// the most frequent candidate which does not lie in an inner loop. What is rarer than that is done in some steps only.
#pragma once

#include <optional>

#include "analysis/steps/call_log.hpp"

namespace hpctrace::analysis::steps {

struct Marker {
  std::uint64_t key = 0;    // Of the callee.
  std::uint64_t burst = 0;  // A call that comes within this many places of the last belongs to the same step.
  bool is_region = false;   // Each is a whole step.

  // `last` is the place of the callee's call before this one, if there is one.
  [[nodiscard]] bool begins_step(std::optional<std::uint64_t> last, std::uint64_t place) const {
    return !last || place - *last > burst;
  }
};

// The region of that name or, without a name, one that is called "step" or "timestep".
std::optional<Marker> named_marker(const ThreadLog& log, std::string_view region);

// Empty if no loop takes a fifth of the run.
std::optional<Marker> find_marker(const ThreadLog& log, Time run_time, bool has_ended);

}  // namespace hpctrace::analysis::steps
