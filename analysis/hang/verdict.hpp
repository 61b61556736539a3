#pragma once

#include <string>

#include "analysis/hang/whereabouts.hpp"

namespace hpctrace::analysis {

// Why the job hangs or ended early, in the sentences that every view gives. Empty if all ranks ended normally.
std::string verdict(const Whereabouts& whereabouts);

}  // namespace hpctrace::analysis
