// What can be asked of an index. Several threads may ask at once.
#pragma once

#include <set>

#include "output/view/index.hpp"

namespace hpctrace::output::view {

// What a screen shows.
struct Viewport {
  Time from{};
  Time to{};
  ThreadId first;
  ThreadId last;
  std::size_t columns = 0;
};

// In as much detail as its pixels can show, and with everything once it is narrow enough.
Stretch draw(const Index& index, const Viewport& viewport);

std::optional<Instance> find_longest(const Index& index, const std::set<LabelId>& labels);

// A point in the order of a search, which goes through one rank after the other.
struct SearchStart {
  int rank = 0;
  std::tuple<Time, std::int64_t, std::int64_t> place;  // Like Instance::place.
};
std::optional<Instance> find_next(const Index& index, const std::set<LabelId>& labels, const SearchStart& after);

}  // namespace hpctrace::output::view
