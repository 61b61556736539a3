// Sentences about steps, which the findings and the report share.
#pragma once

#include <span>

#include "analysis/model/finding.hpp"
#include "analysis/steps/steps.hpp"

namespace hpctrace::analysis::steps {

// "rank 1 spends 396.0 ms more in solve at solver.c:88".
std::string reason_text(const MainLoop::Reason& reason, std::span<const SourceLine> sites);

// "--from 0.61 --to 1.02".
std::string options_for(const MainLoop::Step& step);

// On the steps in the analysed time that are too slow for chance, if they cost enough.
std::optional<Finding> slow_step_finding(const MainLoop& loop, std::span<const SourceLine> sites,
                                         const Diagnosis& diagnosis);

}  // namespace hpctrace::analysis::steps
