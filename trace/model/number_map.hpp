#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace hpctrace::trace {

// A hash map for look-ups made at every event. It only grows, keeps the order of insertion, and moves its values.
template <class Value>
class NumberMap {
 public:
  Value& operator[](std::uint64_t key) {
    const std::uint32_t entry = slots_[slot_of(key)];
    return entry != 0 ? entries_[entry - 1].second : insert(key);
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    std::size_t slot = key * 0x9e37'79b9'7f4a'7c15 >> shift_;
    while (slots_[slot] != 0 && entries_[slots_[slot] - 1].first != key) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  [[gnu::noinline]] Value& insert(std::uint64_t key) {
    entries_.emplace_back(key, Value{});
    std::size_t first_unplaced = entries_.size() - 1;
    if (4 * entries_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), 0);
      --shift_;
      first_unplaced = 0;
    }
    for (std::size_t i = first_unplaced; i < entries_.size(); ++i)
      slots_[slot_of(entries_[i].first)] = static_cast<std::uint32_t>(i + 1);
    return entries_.back().second;
  }

  std::vector<std::pair<std::uint64_t, Value>> entries_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16);  // Entries from 1; 0 is free.
  int shift_ = 64 - 4;
};

}  // namespace hpctrace::trace
