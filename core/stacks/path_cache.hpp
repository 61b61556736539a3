// The paths of one thread's recent calls. Unwinding at every call is too dear, and checking is not.
//
// Unwinding reads a few words: return addresses, and the frame pointers of frames whose size varies. From the same
// start, the same words give the same path. So an entry lists them, and a hit reads them again, in order. That is
// safe on any stack, since each word that agrees shows that the frame with the next is there.
//
// Many paths may share a start. Where one first differs from an entry, the entry, the place and the word found there
// are the key of the next entry, which lists the rest. So each word is read once, however many paths there are.
#pragma once

#include <algorithm>

#include "core/events/stacks.hpp"
#include "core/stacks/unwind/memory.hpp"

namespace hpctrace::unwind {

// All zero is an empty one, so that untouched pages can stay untouched.
class PathCache {
 public:
  struct Key {
    Word first;
    Word second;
    Word third;

    bool operator==(const Key&) const = default;
  };

  struct Entry {
    Key key;
    Site path;
    U32 first;  // The place of its first observation among all of the path's.
    U32 count;

    // They follow it, and after them are copies of the last, up to a whole number of rounds.
    [[nodiscard]] const Observation* observations() const noexcept {
      return reinterpret_cast<const Observation*>(this + 1);
    }
  };

  // Where a search has ended.
  struct Miss {
    Key key;
    const Entry* parent = nullptr;
    U32 place = 0;  // In the parent.
  };

  // Null after a miss. `miss.key` must say where to start.
  [[gnu::always_inline]] const Entry* find(Miss& miss) const noexcept {
    for (std::size_t bucket = bucket_of(miss.key); const Entry* entry = entry_in(bucket);) {
      if (entry->key != miss.key) [[unlikely]] {
        bucket = (bucket + 1) & mask_;
        continue;
      }
      const Observation* changed = first_changed(entry->observations(), entry->count);
      if (changed == nullptr) [[likely]]
        return entry;
      const auto place = static_cast<U32>(changed - entry->observations());
      miss = {{reinterpret_cast<Word>(entry), word_at(changed->address), place}, entry, place};
      bucket = bucket_of(miss.key);
    }
    return nullptr;
  }

  // With all that unwinding has read after that miss.
  void add(const Miss& miss, std::span<const Observation> observations, Site path) noexcept;
  void clear() noexcept;

 private:
  static constexpr std::size_t round = 4;

  [[nodiscard]] std::size_t bucket_of(const Key& key) const noexcept {
    return (key.first ^ std::rotl(key.second, 17) ^ key.third) * 0x9e37'79b9'7f4a'7c15 >> 44 & mask_;
  }
  [[nodiscard]] const Entry* entry_in(std::size_t bucket) const noexcept {
    return std::bit_cast<const Entry*>(words_[buckets_ + bucket]);
  }
  void insert(const Entry* entry) noexcept;
  void make_buckets(U32 count) noexcept;

  [[gnu::always_inline]] static const Observation* first_changed(const Observation* at, std::size_t count) noexcept {
    for (const Observation* end = at + count; at < end; at += round) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < round; ++i) {
        if (word_at(at[i].address) != at[i].value) [[unlikely]]
          return at + i;
      }
    }
    return nullptr;
  }

  U32 entries_;
  U32 used_;
  // The buckets lie among the entries, and double with them. So a thread with few paths touches one page.
  U32 buckets_;
  U32 mask_;
  std::array<Word, 1 << 19> words_;
};

}  // namespace hpctrace::unwind
