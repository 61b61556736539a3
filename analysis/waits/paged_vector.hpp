// Arrays that together keep a fixed amount in memory, and the rest in a temporary file.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "analysis/model/prelude.hpp"
#include "core/support/file.hpp"

namespace hpctrace::analysis::waits {

class PagePool {
 public:
  static constexpr std::size_t page_bytes = std::size_t{8} << 10;

  struct Page {
    void* data = nullptr;      // Null unless it is in memory.
    std::int64_t offset = -1;  // In the file, once it has been written.
    bool is_dirty = false;
  };
  using Pages = std::vector<Page>;

  explicit PagePool(std::size_t memory_bytes) : frames_allowed_(memory_bytes / page_bytes) {}

  void add_array() { ++arrays_; }
  // Takes the place of the page that has been in memory longest. Throws Error if the file cannot be written.
  void load(Pages& pages, std::size_t number);

 private:
  struct Frame {
    std::byte* memory = nullptr;
    Pages* pages = nullptr;
    std::size_t number = 0;
  };

  std::byte* fresh_memory();
  Frame& free_frame();
  void store(Page& page);

  std::size_t frames_allowed_;
  std::size_t arrays_ = 0;
  std::vector<std::unique_ptr<std::byte, decltype(&std::free)>> blocks_;
  std::vector<Frame> frames_;
  std::size_t oldest_ = 0;
  Descriptor file_;
  std::int64_t file_size_ = 0;
};

template <class Item>
class PagedVector {
 public:
  explicit PagedVector(PagePool& pool) : pool_(pool) {}
  PagedVector(const PagedVector&) = delete;
  PagedVector& operator=(const PagedVector&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Item operator[](std::size_t index) const {
    return static_cast<const Item*>(page_of(index).data)[index % per_page];
  }
  // For reading backwards, which the processor foresees poorly.
  [[nodiscard]] Item read_backwards(std::size_t index) const {
    const Item* items = static_cast<const Item*>(page_of(index).data);
    const std::size_t place = index % per_page;
    __builtin_prefetch(items + place - std::min(place, 1024 / sizeof(Item)));
    return items[place];
  }
  // The reference holds until the next use of any array of the pool.
  Item& edit(std::size_t index) {
    PagePool::Page& page = page_of(index);
    page.is_dirty = true;
    return static_cast<Item*>(page.data)[index % per_page];
  }
  void push_back(const Item& item) {
    if (size_ == room_) [[unlikely]]
      grow();
    edit(size_++) = item;
  }

 private:
  static_assert(std::is_trivially_copyable_v<Item>);
  static constexpr std::size_t per_page = PagePool::page_bytes / sizeof(Item);

  // A short array has memory of its own that grows by doubling, so that a short thread costs little.
  [[gnu::noinline]] void grow() {
    if (room_ < per_page / 16) {
      room_ = std::max<std::size_t>(2 * room_, 4);
      few_.resize(room_);
      pages_.assign(1, {.data = few_.data()});
    } else if (!few_.empty()) {
      pool_.add_array();
      pages_.front() = {};
      std::ranges::copy(std::exchange(few_, {}), &edit(0));
      room_ = per_page;
    } else {
      pages_.emplace_back();
      room_ += per_page;
    }
  }

  PagePool::Page& page_of(std::size_t index) const {
    PagePool::Page& page = pages_[index / per_page];
    if (page.data == nullptr) [[unlikely]]
      pool_.load(pages_, index / per_page);
    return page;
  }

  PagePool& pool_;
  mutable PagePool::Pages pages_;
  std::vector<Item> few_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
};

// How many of the first `size` indices are before some point. It reads few pages if the answer is near `guess`.
template <class IsBefore>
std::size_t partition_point_near(std::size_t guess, std::size_t size, const IsBefore& is_before) {
  // The answer lies in [low, high]. Widen that, then halve it.
  std::size_t low = guess;
  std::size_t high = guess;
  for (std::size_t step = 1; low > 0 && !is_before(low - 1); step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  for (std::size_t step = 1; high < size && is_before(high); step *= 2) {
    low = high + 1;
    high = std::min(high + step, size);
  }
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace hpctrace::analysis::waits
