#pragma once

#include <algorithm>
#include <vector>

namespace hpctrace::analysis::steps {

// The value that this share of the others lies below. Zero if there are none.
template <class Value>
Value quantile(std::vector<Value> values, double share) {
  if (values.empty()) return {};
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

template <class Value>
Value median(std::vector<Value> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace hpctrace::analysis::steps
