// How long a call or barrier can be, by the time at which it is open. What ends a wait in a window lies no further
// away.
#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::packed {

struct LongestWaits {
  static constexpr std::size_t most_bins = 256;

  void note(trace::Time from, trace::Time to, trace::Time length) {
    while (bin_of(to) >= most_bins) widen();
    bins.resize(std::max(bins.size(), bin_of(to) + 1));
    for (std::size_t bin = bin_of(from); bin <= bin_of(to); ++bin) bins[bin] = std::max(bins[bin], length);
  }

  void include(LongestWaits other) {
    while (shift < other.shift) widen();
    while (other.shift < shift) other.widen();
    bins.resize(std::max(bins.size(), other.bins.size()));
    for (std::size_t bin = 0; bin < other.bins.size(); ++bin) bins[bin] = std::max(bins[bin], other.bins[bin]);
  }

  [[nodiscard]] trace::Time at(trace::Time time) const {
    return bin_of(time) < bins.size() ? bins[bin_of(time)] : trace::Time{};
  }

  static auto members(auto& self) { return std::tie(self.shift, self.bins); }

  unsigned shift = 16;  // A bin is 2^shift ns wide.
  std::vector<trace::Time> bins;

 private:
  [[nodiscard]] std::size_t bin_of(trace::Time time) const { return static_cast<std::size_t>(time.count()) >> shift; }

  void widen() {
    ++shift;
    bins.resize((bins.size() + 1) / 2 * 2);
    for (std::size_t bin = 0; bin < bins.size() / 2; ++bin) bins[bin] = std::max(bins[2 * bin], bins[2 * bin + 1]);
    bins.resize(bins.size() / 2);
  }
};

}  // namespace hpctrace::packed
