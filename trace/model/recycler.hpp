// An allocator for what is made and dropped millions of times, in batches too large for malloc's own quick lists.
// Each thread keeps the blocks that it has freed, until it ends.
#pragma once

#include <memory>
#include <vector>

namespace hpctrace::trace {

template <class T>
struct Recycler {
  using value_type = T;

  Recycler() = default;
  template <class Other>
  explicit Recycler(const Recycler<Other>& /*other*/) {}
  bool operator==(const Recycler&) const = default;

  T* allocate(std::size_t count) {
    std::vector<T*>& blocks = spare().blocks;
    if (count != 1 || blocks.empty()) return std::allocator<T>().allocate(count);
    T* block = blocks.back();
    blocks.pop_back();
    return block;
  }

  void deallocate(T* block, std::size_t count) {
    constexpr std::size_t most_kept = 4096;
    if (count != 1 || spare().blocks.size() == most_kept) return std::allocator<T>().deallocate(block, count);
    spare().blocks.push_back(block);
  }

 private:
  struct Spare {
    Spare() = default;
    Spare(const Spare&) = delete;
    Spare& operator=(const Spare&) = delete;
    ~Spare() {
      for (T* block : blocks) std::allocator<T>().deallocate(block, 1);
    }

    std::vector<T*> blocks;
  };

  static Spare& spare() {
    thread_local Spare own;
    return own;
  }
};

}  // namespace hpctrace::trace
