#pragma once

#include "output/text/text.hpp"

namespace hpctrace::output {

// The findings, the efficiencies, and the tables that bear them out.
std::string diagnosis_text(const analysis::Report& report, Length length);

}  // namespace hpctrace::output
