// Where the program's own time went, by function, as plain data. Time inside MPI or the OpenMP runtime is not in it.
// All of it is empty for a trace without samples. A function is named by `site(id).function`.
#pragma once

#include <map>

#include "analysis/model/breakdown.hpp"
#include "analysis/model/overview.hpp"

namespace hpctrace::analysis {

using Counters = std::map<std::string, std::uint64_t, std::less<>>;

// One function on one rank. Times are CPU time and blocked time, summed over the rank's threads.
struct FunctionRow {
  struct Line {
    SiteId site = unknown_site;
    Time time{};
  };
  static constexpr std::size_t most_lines = 5;

  int rank = 0;
  SiteId site = unknown_site;    // Its hottest line; without own time, the line whose calls take longest.
  SiteId caller = unknown_site;  // If it has no name: the nearest caller that has one.
  Time time{};                   // Its own.
  Time total{};                  // With its callees.
  Time blocked{};                // Part of its own.
  std::vector<Line> lines{};     // Of its own time, hottest first.
  Counters counters{};           // Its own.

  static auto members(auto& self) {
    return std::tie(self.rank, self.site, self.caller, self.time, self.total, self.blocked, self.lines, self.counters);
  }
};

// A node of a flame graph: a function under one chain of callers.
struct StackNode {
  std::uint32_t parent = 0;
  SiteId site = unknown_site;  // Its line with most of `total`.
  Time time{};                 // Its own.
  Time total{};
};

struct FunctionProfile {
  std::vector<FunctionRow> functions;  // By own time, and then by total time.
  // Summed over the selected ranks. The first node is the root. Each comes before its children, the largest first.
  std::vector<StackNode> stacks;
  Breakdown hottest;  // Summed over the selected ranks.
  Breakdown in_io;    // The same for the time in file I/O alone.
};

void analyse(Pass& pass, FunctionProfile& result);

}  // namespace hpctrace::analysis
