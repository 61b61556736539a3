#include "core/stacks/path_cache.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>
#include <vector>

namespace hpctrace::test {
namespace {

using unwind::PathCache, unwind::Observation, unwind::Word;

// A stack on which each word says how far away the next is, as a return address does.
class MadeUpStack {
 public:
  void scramble(std::mt19937& random, unsigned choices) {
    for (Word& word : words_) word = 1 + random() % choices;
  }
  [[nodiscard]] std::vector<Observation> unwind() const {
    std::vector<Observation> observations;
    for (std::size_t at = 0; at < words_.size(); at += words_[at])
      observations.push_back({reinterpret_cast<Word>(&words_[at]), words_[at]});
    return observations;
  }
  [[nodiscard]] Site path() const {
    U64 digits = 0;
    for (const Observation& observation : unwind()) digits = digits * 4 + observation.value;
    return Site{digits};
  }

 private:
  std::array<Word, 21> words_{};
};

// Returns how many paths were unwound more than once.
int look_up_many(unsigned choices, int rounds) {
  const auto cache = std::make_unique<PathCache>();
  std::mt19937 random(choices);
  MadeUpStack stack;
  std::set<Site> seen;
  int repeats = 0;
  for (int round = 0; round < rounds; ++round) {
    stack.scramble(random, choices);
    PathCache::Miss miss{.key = {1, 2, 3}};
    if (const PathCache::Entry* entry = cache->find(miss)) {
      EXPECT_EQ(entry->path, stack.path());
    } else {
      cache->add(miss, stack.unwind(), stack.path());
      repeats += seen.insert(stack.path()).second ? 0 : 1;
    }
  }
  return repeats;
}

// NWChem has 13,000 in a rank.
TEST(PathCache, UnwindsEachOfManyPathsWithOneStartOnce) { EXPECT_EQ(look_up_many(2, 25'000), 0); }

TEST(PathCache, GivesNoWrongPathWhenItOverflows) { EXPECT_GT(look_up_many(3, 100'000), 0); }

}  // namespace
}  // namespace hpctrace::test
