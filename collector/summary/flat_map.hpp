#pragma once

#include <vector>

#include "collector/summary/archive.hpp"

namespace hpctrace::summary {

// A hash map for look-ups made at every event: it allocates only as it grows. Any change moves its values.
template <class Value>
class FlatMap {
 public:
  [[nodiscard]] Value* find(std::uint64_t key) {
    Slot& slot = slots_[place_of(key)];
    return slot.is_used ? &slot.value : nullptr;
  }
  Value& operator[](std::uint64_t key) {
    Slot& slot = slots_[place_of(key)];
    if (slot.is_used) [[likely]]
      return slot.value;
    Slot& free = 2 * ++size_ > mask_ ? grow(key) : slot;
    free = {key, true, Value{}};
    return free.value;
  }

  void erase(std::uint64_t key) {
    std::size_t hole = place_of(key);
    if (!slots_[hole].is_used) return;
    --size_;
    // Later entries move up, so that no search ends early.
    for (std::size_t at = (hole + 1) & mask_; slots_[at].is_used; at = (at + 1) & mask_) {
      if (((at - home_of(slots_[at].key)) & mask_) < ((at - hole) & mask_)) continue;
      slots_[hole] = std::move(slots_[at]);
      hole = at;
    }
    slots_[hole].is_used = false;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  // With each key and value, in no particular order.
  void for_each(const auto& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.is_used) visit(slot.key, slot.value);
    }
  }

  void save(ArchiveWriter& writer) const {
    writer.put(size_);
    for_each([&](std::uint64_t key, const Value& value) { writer.put(key, value); });
  }
  void restore(ArchiveReader& reader) {
    for (auto left = reader.take<std::size_t>(); left > 0; --left) reader.get((*this)[reader.take<std::uint64_t>()]);
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    bool is_used = false;
    Value value{};
  };

  [[nodiscard]] std::size_t home_of(std::uint64_t key) const {
    return ((key ^ key >> 32) * 0x9e37'79b9'7f4a'7c15 >> 32) & mask_;
  }
  [[nodiscard]] std::size_t place_of(std::uint64_t key) const {
    std::size_t at = home_of(key);
    while (slots_[at].is_used && slots_[at].key != key) at = (at + 1) & mask_;
    return at;
  }
  [[gnu::noinline]] Slot& grow(std::uint64_t key) {
    mask_ = 2 * mask_ + 1;
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
      if (slot.is_used) slots_[place_of(slot.key)] = std::move(slot);
    }
    return slots_[place_of(key)];
  }

  std::size_t mask_ = 3;
  std::size_t size_ = 0;
  std::vector<Slot> slots_ = std::vector<Slot>(4);
};

// One key for two numbers. Different pairs share it only by a chance of one in 2^64.
constexpr std::uint64_t key_of(std::uint64_t one, std::uint64_t other) { return one * 0xbf58'476d'1ce4'e5b9 + other; }

}  // namespace hpctrace::summary
