// What a user should know first, as plain data.
#pragma once

#include <optional>

#include "analysis/functions/node_use.hpp"
#include "analysis/hang/whereabouts.hpp"
#include "analysis/model/finding.hpp"
#include "analysis/model/overview.hpp"

namespace hpctrace::analysis {

struct Findings {
  std::vector<Finding> findings;           // At most five: any verdict, and then by gain.
  Time loss{};                             // All the threads' time that is not work.
  Time covered{};                          // The part of it that the findings explain.
  std::string coverage;                    // The same as a sentence. May be empty.
  std::optional<Whereabouts> whereabouts;  // If a rank has not ended normally.
};

void analyse(Pass& pass, Findings& result);

// Those that need no waits, for a summary. Of the diagnosis, it reads the window, the threads and their parts.
std::vector<Finding> findings_from_samples(const Overview& overview, const FunctionProfile& functions,
                                           const NodeUse& use, const Diagnosis& diagnosis);

}  // namespace hpctrace::analysis
