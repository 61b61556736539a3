// Sums the selected time of each thread by what it did.
#pragma once

#include "tools/analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

struct Tally {
  TimelineId timeline = 0;
  ActivityId activity = Activities::unrecorded;
  std::optional<WaitKind> wait;
  std::uint64_t count = 0;
  Time time{};
  Span worst;
};

std::vector<Tally> tally(const Run& run, const Selection& selection);

// Adds it to the part where it belongs.
void add_to(TimeParts& parts, const Tally& tally, const Activities& activities);

}  // namespace hpctrace::analysis::waits
