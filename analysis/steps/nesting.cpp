#include "analysis/steps/nesting.hpp"

#include <map>

#include "analysis/steps/median.hpp"

namespace hpctrace::analysis::steps {
namespace {

// Loops over stages or dimensions are this short, and what is done only now and then is rarer.
constexpr std::uint64_t most_stages = 4;
constexpr std::size_t most_rounds = 256;

// A round lasts from one beat of the rarer candidate to its next.
struct Rounds {
  Rounds(const Candidate& frequent, const Candidate& rare);

  // Whether the frequent one beats in most of them.
  [[nodiscard]] bool is_nested() const { return count >= 2 && 5 * empty <= 2 * count; }
  [[nodiscard]] bool is_fixed() const { return is_nested() && 10 * usual_count >= 7 * count; }
  // Two periods that mix, as when one call serves every 20th and every 50th step, give two lengths.
  [[nodiscard]] bool is_irregular() const { return count >= 7 && 10 * (usual_count + second_count) < 7 * count; }

  std::uint64_t count = 0;
  std::uint64_t empty = 0;
  // In beats of the frequent one: the most common length, and the greatest.
  std::uint64_t usual = 0;
  std::uint64_t longest = 0;
  // How many have the usual length, and the next most common.
  std::uint64_t usual_count = 0;
  std::uint64_t second_count = 0;
  bool encloses = true;  // The rare call lasts over all the beats.
  // Medians: the longest work between two beats of a round, and the rest of it.
  Time main_work{};
  Time other_work{};
};

Rounds::Rounds(const Candidate& frequent, const Candidate& rare) {
  std::map<std::uint64_t, std::uint64_t> lengths;
  std::vector<Time> mains;
  std::vector<Time> others;
  const auto& beats = frequent.beats;
  const bool is_cut = beats.size() < frequent.count;
  for (std::size_t round = 0; round + 1 < rare.beats.size() && count < most_rounds; ++round) {
    const Candidate::Beat& from = rare.beats[round];
    const std::uint64_t to = rare.beats[round + 1].place;
    if (to <= frequent.first()) continue;
    if (beats.back().place < (is_cut ? to : from.place)) break;
    std::uint64_t length = 0;
    Time main{};
    Time all{};
    auto beat = std::ranges::lower_bound(beats, from.place, {}, &Candidate::Beat::place);
    for (; beat != beats.end() && beat->place < to; ++beat, ++length) {
      encloses = encloses && beat->enter < from.exit;
      const Time work = beat + 1 != beats.end() ? (beat + 1)->work - beat->work : Time{};
      main = std::max(main, work);
      all += work;
    }
    ++count;
    ++lengths[length];
    longest = std::max(longest, length);
    if (length < 2) continue;
    mains.push_back(main);
    others.push_back(all - main);
  }
  empty = lengths[0];
  for (const auto& [length, times] : lengths) {
    second_count = std::max(second_count, std::min(times, usual_count));
    if (times > usual_count) std::tie(usual, usual_count) = std::pair(length, times);
  }
  main_work = median(std::move(mains));
  other_work = median(std::move(others));
}

// Its beats come close together, and nearly all the work lies between such bursts.
bool comes_in_bursts(const Candidate& candidate) {
  std::vector<Time> works;
  for (std::size_t i = 1; i < candidate.beats.size(); ++i)
    works.push_back(candidate.beats[i].work - candidate.beats[i - 1].work);
  const Time all = candidate.beats.back().work - candidate.beats.front().work - std::ranges::max(works);
  return candidate.count >= 8 && 20 * static_cast<Time::rep>(works.size()) * median(works) < all;
}

// Something keeps a fixed period in the frequent one's beats, and none in the rare one's.
bool keeps_time(const Candidate& frequent, const Candidate& rare, std::span<const Candidate> all) {
  return std::ranges::any_of(all, [&](const Candidate& third) {
    if (third.burst > 0 || third.count >= rare.count) return false;
    const Rounds rounds(frequent, third);
    return rounds.count >= 3 && rounds.is_fixed() && rounds.usual > most_stages && !Rounds(rare, third).is_fixed();
  });
}

bool is_inside(const Candidate& frequent, const Candidate& rare, std::span<const Candidate> all, bool has_ended) {
  const Rounds rounds(frequent, rare);
  if (!rounds.is_nested()) return false;
  // It is the same loop, and set-up makes a few such calls too.
  const auto trust = [](const Candidate& one) { return std::pair(one.support, one.burst == 0); };
  if (rounds.longest == 1) return trust(rare) > trust(frequent) && 4 * frequent.count <= 5 * rare.count;
  if (rounds.encloses && rare.count >= 5) return true;
  // A step makes about the same calls each time.
  if (2 * frequent.calls < rare.calls) return true;

  // An inner loop runs in whole rounds. A main loop begins or ends anywhere in the period of its rare calls.
  // GCC gives the barriers before and after a construct one line.
  const bool surrounds = frequent.is_barrier && !rare.is_mpi && rounds.is_fixed();
  const bool is_open = frequent.first() < rare.first() && frequent.last > rare.last && has_ended && !surrounds;
  const bool has_period = rounds.is_fixed() && rounds.usual > 1;
  const bool is_whole = !is_open && (!has_period || !has_ended || frequent.count == rounds.usual * rare.count);
  const int contrast = rounds.usual == 1 ? 30 : is_whole && has_period ? 3 : 10;
  if (rounds.main_work > contrast * rounds.other_work) return true;
  if (!is_whole) return false;
  if (has_period) return rounds.usual <= most_stages;
  if (rare.burst > 0) return false;
  // Where a step has one beat or two, the rare call may as well be one that some steps skip.
  const bool is_short = rounds.longest > 2 && rounds.longest <= most_stages && rounds.count >= 7;
  return (is_short || rounds.is_irregular()) && !keeps_time(frequent, rare, all);
}

}  // namespace

bool is_in_inner_loop(const Candidate& candidate, std::span<const Candidate> all, bool has_ended) {
  return comes_in_bursts(candidate) || std::ranges::any_of(all, [&](const Candidate& rare) {
           return rare.count < candidate.count && is_inside(candidate, rare, all, has_ended);
         });
}

}  // namespace hpctrace::analysis::steps
