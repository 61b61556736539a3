// Sampled time by where it comes from in the program, and the functions that follow from that.
#pragma once

#include <map>

#include "analysis/functions/stacks.hpp"
#include "analysis/model/breakdown.hpp"

namespace hpctrace::analysis {

struct Weight {
  Time cpu{};
  Time blocked{};
  Time run_queue{};
  std::uint64_t samples = 0;  // Of CPU time. Blocked time is measured.

  [[nodiscard]] Time time() const { return cpu + blocked; }
  Weight& operator+=(const Weight& more) {
    cpu += more.cpu;
    blocked += more.blocked;
    run_queue += more.run_queue;
    samples += more.samples;
    return *this;
  }
};

// Time that is not the program's has an empty origin.
using OriginSums = std::map<Origin, Weight>;

// Adds one map of sums to another.
template <class Sums>
void add_sums(Sums& all, const Sums& more) {
  for (const auto& [key, value] : more) all[key] += value;
}

// The time of one function, gathered from its origins.
class FunctionSum {
 public:
  // Either time may be negative.
  void add(const Origin& origin, Time time, Time blocked);
  // For one that has had some.
  [[nodiscard]] FunctionTime result() const;

 private:
  FunctionTime sum_;
  std::map<SiteId, Time> lines_;
  std::map<SiteId, Time> callees_;
  std::map<SiteId, Time> callers_;
};

// Sorts the functions, scales them down if they add up to more than `whole`, and keeps the largest.
void fit_functions(Breakdown& breakdown, Time whole);

// `whole` is the time that the samples lie in. They may be too few to name any function.
Breakdown breakdown_of(const OriginSums& sums, const Catalog& catalog, Time whole = never);

}  // namespace hpctrace::analysis
