#include "analysis/steps/marker.hpp"

#include <array>
#include <map>
#include <numeric>

#include "analysis/steps/median.hpp"
#include "analysis/steps/nesting.hpp"
#include "core/support/text.hpp"

namespace hpctrace::analysis::steps {
namespace {

constexpr std::uint64_t fewest_steps = 3;
constexpr std::size_t most_candidates = 32;
constexpr std::size_t widest_burst = 64;

// How the calls of one callee follow each other.
struct Spacing {
  std::array<std::uint64_t, widest_burst + 1> by_distance{};
  std::uint64_t last_place = 0;
  Time first{};
  Time last{};
  Time longest{};

  // One long pause between two bursts makes no loop, but a loop may have one very slow step.
  [[nodiscard]] Time cover(std::uint64_t count) const {
    const Time rest = last - first - longest;
    return rest + std::min(longest, 10 * rest) + rest / static_cast<Time::rep>(count - 2);
  }
};

std::vector<Candidate> repeating_calls(const ThreadLog& log, Time least_cover) {
  std::vector<std::size_t> slots(log.callees.size());
  std::vector<Spacing> spacings(1);
  for (std::size_t id = 0; id < slots.size(); ++id) {
    if (log.callees[id].count < fewest_steps) continue;
    slots[id] = spacings.size();
    const Time first = log.calls[log.callees[id].first].enter;
    spacings.push_back({.last_place = log.callees[id].first, .first = first, .last = first});
  }
  for (std::size_t place = 0; place < log.calls.size(); ++place) {
    const LoggedCall call = log.calls[place];
    Spacing& spacing = spacings[slots[call.callee]];
    if (const auto distance = place - std::exchange(spacing.last_place, place); distance <= widest_burst)
      ++spacing.by_distance[distance];
    spacing.longest = std::max(spacing.longest, call.enter - std::exchange(spacing.last, call.enter));
  }

  std::vector<Candidate> found;
  for (std::size_t id = 0; id < slots.size(); ++id) {
    const Callee& callee = log.callees[id];
    const Spacing& spacing = spacings[slots[id]];
    if (slots[id] == 0 || spacing.cover(callee.count) < least_cover) continue;
    Candidate candidate{.callee = id, .count = callee.count, .cover = spacing.cover(callee.count)};
    candidate.is_mpi = callee.is_mpi;
    candidate.is_barrier = callee.name.ends_with("barrier");
    found.push_back(candidate);
    for (std::size_t distance = 1, bursts = 0; distance <= widest_burst && bursts < 2; ++distance) {
      const std::uint64_t close = spacing.by_distance[distance];
      candidate.burst = distance;
      candidate.count -= close;
      if (50 * close < callee.count || candidate.count < fewest_steps) continue;
      found.push_back(candidate);
      ++bursts;
    }
  }
  return found;
}

// Of those with one count, the first and the last tell all there is to know. The most frequent come first.
std::vector<Candidate> shortlist(const ThreadLog& log, const std::vector<Candidate>& all) {
  std::map<std::pair<std::uint64_t, bool>, std::vector<const Candidate*>> alike;
  for (const Candidate& candidate : all) alike[{candidate.count, candidate.burst > 0}].push_back(&candidate);
  std::vector<Candidate> list;
  for (const auto& [key, group] : alike) {
    for (const Candidate* candidate : group) {
      if (candidate != group.front() && candidate != group.back()) continue;
      Candidate& kept = list.emplace_back(*candidate);
      kept.support = group.size();
      for (const Callee& callee : log.callees) kept.calls += 4 * callee.count >= 3 * kept.count ? callee.count : 0;
    }
  }
  // Bursts of a call that is made in every step are mostly chance, and many.
  std::ranges::stable_sort(list, std::greater(),
                           [](const Candidate& one) { return one.support * one.count / (one.burst > 0 ? 4 : 1); });
  if (list.size() > most_candidates) {
    // The outermost loop has few calls, and must not be crowded out by the inner ones.
    std::ranges::stable_sort(list.begin() + most_candidates / 2, list.end(), std::greater(),
                             [](const Candidate& one) { return std::pair(one.burst == 0, one.support); });
    list.resize(most_candidates);
  }
  std::ranges::stable_sort(list, std::greater(),
                           [](const Candidate& one) { return std::pair(one.count, one.burst == 0); });
  return list;
}

void collect_beats(const ThreadLog& log, std::vector<Candidate>& candidates) {
  std::vector<std::vector<Candidate*>> by_callee(log.callees.size());
  std::vector<std::optional<std::uint64_t>> last(log.callees.size());
  std::size_t wanted = 0;
  for (Candidate& candidate : candidates) {
    by_callee[candidate.callee].push_back(&candidate);
    candidate.last = log.callees[candidate.callee].last;
    wanted += std::min<std::size_t>(candidate.count, Candidate::most_beats);
  }
  Time in_mpi{};
  for (std::size_t place = 0; place < log.calls.size() && wanted > 0; ++place) {
    const LoggedCall call = log.calls[place];
    for (Candidate* candidate : by_callee[call.callee]) {
      if (candidate->beats.size() == Candidate::most_beats) continue;
      if (!Marker{.burst = candidate->burst}.begins_step(last[call.callee], place)) continue;
      candidate->beats.push_back({place, call.enter, call.exit(), call.enter - in_mpi});
      --wanted;
    }
    last[call.callee] = place;
    if (log.callees[call.callee].is_mpi) in_mpi += call.length();
  }
}

}  // namespace

std::optional<Marker> named_marker(const ThreadLog& log, std::string_view region) {
  const auto names_step = [region](const Callee& callee) {
    if (!callee.is_region || !region.empty()) return callee.is_region && callee.name == region;
    std::string name = lower_case(callee.name);
    std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    return callee.count > 1 && (name == "step" || name == "timestep");
  };
  const auto found = std::ranges::find_if(log.callees, names_step);
  return found != log.callees.end() ? std::optional(Marker{.key = found->key, .is_region = true}) : std::nullopt;
}

std::optional<Marker> find_marker(const ThreadLog& log, Time run_time, bool has_ended) {
  std::vector<Candidate> candidates = shortlist(log, repeating_calls(log, std::max(run_time / 5, Time(1))));
  collect_beats(log, candidates);
  const Candidate* best = nullptr;
  for (const Candidate& candidate : candidates) {
    // Of two loops that follow each other, the longer is the main one.
    const bool is_rival = best == nullptr || (candidate.cover > best->cover && !candidate.overlaps(*best));
    if (is_rival && !is_in_inner_loop(candidate, candidates, has_ended)) best = &candidate;
  }
  if (best == nullptr) return std::nullopt;
  return Marker{.key = log.callees[best->callee].key, .burst = best->burst};
}

}  // namespace hpctrace::analysis::steps
