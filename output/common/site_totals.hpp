#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output {

// One call or construct at one site, over all ranks.
struct SiteTotal {
  const analysis::Profile::Row* slowest = nullptr;  // The rank that has most of the time.
  std::uint64_t count = 0;
  trace::Time time{};
  analysis::Durations durations;
};

// Longest first.
std::vector<SiteTotal> site_totals(const analysis::Report& report);

}  // namespace hpctrace::output
