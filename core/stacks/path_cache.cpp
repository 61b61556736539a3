#include "core/stacks/path_cache.hpp"

#include <new>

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
  const U32 offset = std::max(used_, 1U);
  if (entries_ == buckets_.size() / 2 || offset + size > words_.size()) return clear();

  auto* entry = new (&words_[offset]) Entry{miss.key, path, first, static_cast<U32>(observations.size())};
  auto* copy = reinterpret_cast<Observation*>(entry + 1);
  for (std::size_t i = 0; i < padded; ++i)
    new (copy + i) Observation(observations[std::min(i, observations.size() - 1)]);
  std::size_t bucket = bucket_of(miss.key);
  while (buckets_[bucket] != 0) bucket = (bucket + 1) % buckets_.size();
  buckets_[bucket] = offset;
  used_ = offset + static_cast<U32>(size);
  ++entries_;
}

void PathCache::clear() noexcept {
  if (entries_ != 0) buckets_ = {};
  entries_ = 0;
  used_ = 0;
}

}  // namespace hpctrace::unwind
