#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::output::html {

// Keeps at most `limit` items of a stream: the longest. `Item` has `length()`.
template <class Item>
class Longest {
 public:
  explicit Longest(std::size_t limit) : limit_(limit) {}

  void add(const Item& item) {
    if (item.length() <= floor_) return;
    items_.push_back(item);
    if (items_.size() > 2 * limit_) prune();
  }

  // After the last item.
  void prune() {
    if (items_.size() <= limit_) return;
    const auto first_dropped = items_.begin() + static_cast<std::ptrdiff_t>(limit_);
    std::ranges::nth_element(items_, first_dropped, std::greater{}, &Item::length);
    floor_ = first_dropped->length();
    std::erase_if(items_, [this](const Item& item) { return item.length() <= floor_; });
  }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] bool has_all() const { return floor_ == trace::Time::min(); }

 private:
  std::size_t limit_;
  std::vector<Item> items_;
  trace::Time floor_ = trace::Time::min();
};

}  // namespace hpctrace::output::html
