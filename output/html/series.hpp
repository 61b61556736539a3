#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::output::html {

// Items in time order, in a bounded size. Past its limit, one item stands for all that lie within a grain of time,
// and the grain doubles as needed. `Item` has `bool absorb(const Item& next, Time grain)`.
//
// The first item always stays as it is, since it may be the only record of what began before the series did.
template <class Item>
class Series {
 public:
  void add(const Item& item, std::size_t limit) {
    if (grain_ > trace::Time{} && items_.size() > 1 && items_.back().absorb(item, grain_)) return;
    items_.push_back(item);
    if (items_.size() > limit) [[unlikely]]
      thin(std::max<std::size_t>(limit - limit / 4, 2));
  }

  // For items that come from another series.
  void inherit(trace::Time grain) { inherited_ = std::max(inherited_, grain); }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  // 0 if it has all that it was given.
  [[nodiscard]] trace::Time grain() const { return std::max(grain_, inherited_); }

 private:
  void thin(std::size_t wanted) {
    while (items_.size() > wanted && grain_ < trace::never / 2) {
      grain_ = std::max(2 * grain_, trace::Time(16));
      auto last = items_.begin() + 1;
      for (auto next = last + 1; next != items_.end(); ++next) {
        if (!last->absorb(*next, grain_)) *++last = *next;
      }
      items_.erase(last + 1, items_.end());
    }
  }

  std::vector<Item> items_;
  trace::Time grain_{};  // A power of two.
  trace::Time inherited_{};
};

}  // namespace hpctrace::output::html
