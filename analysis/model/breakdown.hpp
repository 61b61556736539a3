// Some time, divided among the program's functions as far as samples tell. docs/reports.md defines each figure.
#pragma once

#include <tuple>
#include <vector>

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis {

// Time in the system's libraries goes to the function of the program that calls them.
struct FunctionTime {
  SiteId site = unknown_site;  // Its line with most of the time. That also names the function.
  Time time{};
  Time blocked{};                // The part in which it slept or was blocked.
  Time io{};                     // The part in file I/O, blocked or not.
  SiteId callee = unknown_site;  // What it calls, if most of the time is in there.
  SiteId caller = unknown_site;  // If it has no name: the nearest caller that has one.
};

struct Breakdown {
  static constexpr std::size_t most_functions = 10;

  std::vector<FunctionTime> functions{};  // Largest first. They add up to no more than the time.
  Time io{};                              // Of all functions, listed or not.
  Time without_core{};                    // The thread was ready to run, and had no core.
  std::uint64_t samples = 0;              // Those that this rests on.
  bool is_starved = false;                // It is the lack of a core that explains the time, and not the code.

  static auto members(auto& self) {
    return std::tie(self.functions, self.io, self.without_core, self.samples, self.is_starved);
  }
};

}  // namespace hpctrace::analysis
