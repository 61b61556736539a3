// Where each step begins and ends on one thread.
#pragma once

#include "analysis/steps/marker.hpp"

namespace hpctrace::analysis::steps {

struct Interval {
  Time begin{};
  Time end{};

  [[nodiscard]] Time length() const { return end - begin; }
};
using Intervals = PagedVector<Interval>;

// Adds none if the thread never makes the marker's call. `run` is the time that is analysed.
void find_bounds(const ThreadLog& log, const Marker& marker, const Catalog& catalog, Interval run, bool has_ended,
                 Intervals& steps);

// Whether it is called in most steps of a loop with that many, which passes this place in the thread's calls.
inline bool is_regular(const Callee& callee, std::uint64_t steps, std::uint64_t middle) {
  return 4 * callee.count >= 3 * steps && callee.first <= middle && callee.last >= middle;
}

}  // namespace hpctrace::analysis::steps
