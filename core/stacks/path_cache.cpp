#include "core/stacks/path_cache.hpp"

#include <new>
#include <utility>

namespace hpctrace::unwind {

void PathCache::add(const Miss& miss, std::span<const Observation> observations, Site path) noexcept {
  U32 first = 0;
  if (miss.parent != nullptr) {
    // Unwinding has come the same way as the parent, unless Python has given the thread a new state.
    first = miss.parent->first + miss.place + 1;
    if (first > observations.size() || observations[first - 1].value != miss.key.second ||
        observations[first - 1].address != miss.parent->observations()[miss.place].address)
      return;
    observations = observations.subspan(first);
  }
  const std::size_t padded = (observations.size() + round - 1) / round * round;
  const std::size_t size = (sizeof(Entry) + padded * sizeof(Observation)) / sizeof(Word);
  const U32 new_buckets = 2 * entries_ < mask_ ? 0 : std::max(2 * (mask_ + 1), 64U);
  if (used_ + new_buckets + size > words_.size()) return clear();
  if (new_buckets != 0) make_buckets(new_buckets);

  auto* entry = new (&words_[used_]) Entry{miss.key, path, first, static_cast<U32>(observations.size())};
  auto* copy = reinterpret_cast<Observation*>(entry + 1);
  for (std::size_t i = 0; i < padded; ++i)
    new (copy + i) Observation(observations[std::min(i, observations.size() - 1)]);
  insert(entry);
  used_ += static_cast<U32>(size);
  ++entries_;
}

void PathCache::insert(const Entry* entry) noexcept {
  std::size_t bucket = bucket_of(entry->key);
  while (entry_in(bucket) != nullptr) bucket = (bucket + 1) & mask_;
  words_[buckets_ + bucket] = std::bit_cast<Word>(entry);
}

void PathCache::make_buckets(U32 count) noexcept {
  const auto old = std::span(words_).subspan(buckets_, entries_ != 0 ? mask_ + 1 : 0);
  buckets_ = std::exchange(used_, used_ + count);
  mask_ = count - 1;
  std::ranges::fill(std::span(words_).subspan(buckets_, count), 0);
  for (const Word entry : old) {
    if (entry != 0) insert(std::bit_cast<const Entry*>(entry));
  }
}

void PathCache::clear() noexcept {
  entries_ = used_ = buckets_ = mask_ = 0;
  words_.front() = 0;
}

}  // namespace hpctrace::unwind
