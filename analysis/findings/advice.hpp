#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// What the trace shows about why a problem's calls or constructs take so long, and what follows from that.
struct Advice {
  std::string evidence{};  // A sentence. May be empty.
  std::string action{};    // Empty where the trace points to no fix.
  bool is_about_grain = false;
};

Advice advice_on(const Facts& facts, const Problem& problem);

// "105,000".
std::string with_commas(std::uint64_t number);

}  // namespace hpctrace::analysis::findings
