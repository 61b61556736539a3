// Where threads waited, why, and what it cost.
#pragma once

#include "analysis/model/diagnosis.hpp"
#include "analysis/model/overview.hpp"

namespace hpctrace::analysis {

struct WaitStates {
  Diagnosis diagnosis;
};

void analyse(Pass& pass, WaitStates& result);

}  // namespace hpctrace::analysis
