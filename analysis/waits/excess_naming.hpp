// From the samples of late and waiting threads to the functions that explain the difference.
#pragma once

#include "analysis/functions/origin_sums.hpp"

namespace hpctrace::analysis::waits {

// Times are scaled to costs.
struct Compared {
  // In the activities that are asked about.
  Weight late;
  Weight waiting;
  // In the others, meanwhile. Threads often run one function on their ways to different calls.
  Weight late_elsewhere;
  Weight waiting_elsewhere;

  void operator+=(const Compared& more) {
    late += more.late;
    waiting += more.waiting;
    late_elsewhere += more.late_elsewhere;
    waiting_elsewhere += more.waiting_elsewhere;
  }
};
using ComparedOrigins = std::map<Origin, Compared>;

// Names only the functions whose excess is more than chance would give.
Breakdown name_excess(const ComparedOrigins& origins, const Catalog& catalog, Time cost);

}  // namespace hpctrace::analysis::waits
