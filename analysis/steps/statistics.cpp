#include "analysis/steps/statistics.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "analysis/steps/median.hpp"

namespace hpctrace::analysis::steps {
namespace {

constexpr std::size_t most_longest = 10;
constexpr std::size_t most_variants = 3;
constexpr std::size_t most_looked_into = 256;
// A median is exact up to this many steps.
constexpr std::uint64_t most_sorted = 1 << 14;

// Up to `most` of them. One comes from each equal stretch, at a place that falls in with no period of the program.
Indices spread(std::uint64_t from, std::uint64_t to, std::uint64_t most) {
  Indices indices;
  const std::uint64_t count = std::min(to - from, most);
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t begin = (to - from) * i / count;
    const std::uint64_t width = (to - from) * (i + 1) / count - begin;
    indices.push_back(from + begin + (i * 0x9e37'79b9'7f4a'7c15 >> 32) % width);
  }
  return indices;
}

// Some of the steps.
struct Lengths {
  Lengths(const Intervals& steps, Indices chosen) : indices(std::move(chosen)) {
    for (const std::uint64_t index : indices) times.push_back(steps[index].length());
    low = quantile(times, 0.25);
    middle = median(times);
    high = quantile(times, 0.75);
  }

  // From the middle half.
  [[nodiscard]] Indices typical(std::size_t most) const {
    Indices all;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (times[i] >= low && times[i] <= high) all.push_back(indices[i]);
    }
    Indices few = spread(0, all.size(), most);
    for (std::uint64_t& index : few) index = all[index];
    return few;
  }
  // About the standard error of the median.
  [[nodiscard]] double error() const { return to_seconds(high - low) / std::sqrt(static_cast<double>(times.size())); }

  Indices indices;
  std::vector<Time> times;
  Time low{};
  Time middle{};
  Time high{};
};

void add_to_point(MainLoop::Point& point, std::uint64_t index, Interval step) {
  if (point.count++ == 0) point = {index, 1, {}, step.length(), index, step.begin, step.end};
  point.total += step.length();
  point.shortest = std::min(point.shortest, step.length());
  if (step.length() > point.longest_end - point.longest_begin)
    std::tie(point.longest, point.longest_begin, point.longest_end) = std::tuple(index, step.begin, step.end);
}

// A step is slow beside those around it, so that drift makes none slow.
void go_through(const Intervals& steps, MainLoop& loop) {
  const std::uint64_t per_point = (loop.count - 1) / MainLoop::most_points + 1;
  const std::uint64_t stretches = std::clamp<std::uint64_t>(loop.count / 20, 1, 20);
  for (std::uint64_t stretch = 0; stretch < stretches; ++stretch) {
    const std::uint64_t from = loop.count * stretch / stretches;
    const std::uint64_t to = loop.count * (stretch + 1) / stretches;
    const Time usual = std::max(loop.median, Lengths(steps, spread(from, to, 256)).middle);
    for (std::uint64_t index = from; index < to; ++index) {
      const Interval step = steps[index];
      const bool is_slow = 2 * step.length() > 3 * usual;
      if (is_slow) {
        ++loop.slow_count;
        loop.slow_excess += step.length() - usual;
      }
      if (loop.points.empty() || loop.points.back().count == per_point) loop.points.emplace_back();
      add_to_point(loop.points.back(), index, step);
      if (loop.longest.size() == most_longest && step.length() <= loop.longest.back().length()) continue;
      const auto place = std::ranges::upper_bound(loop.longest, step.length(), std::greater(), &MainLoop::Step::length);
      loop.longest.insert(place, {index, step.begin, step.end, is_slow});
      if (loop.longest.size() > most_longest) loop.longest.pop_back();
    }
  }
}

struct Membership {
  std::uint64_t count = 0;
  std::uint64_t hash = 0;
  std::uint64_t last = 0;
  std::uint64_t period = 0;
  std::uint64_t breaks = 0;  // Of the period.
  std::uint64_t stride = 1;
  Indices some;

  void add(std::uint64_t step) {
    if (count > 0 && step == last) return;
    // The first step and the last often make the call out of turn.
    if (count == 1 || count == 2) period = step - last;
    if (count > 2 && step - last != period) ++breaks;
    last = step;
    hash = hash * 0x9e37'79b9'7f4a'7c15 + step + 1;
    if (count++ % stride != 0) return;
    some.push_back(step);
    if (some.size() < 2 * most_looked_into) return;
    for (std::size_t i = 0; i < most_looked_into; ++i) some[i] = some[2 * i];
    some.resize(most_looked_into);
    stride *= 2;
  }
};

}  // namespace

std::vector<OccasionalCall> occasional_calls(const ThreadLog& log, const Intervals& steps) {
  std::vector<Membership> memberships(log.callees.size());
  std::vector<char> is_wanted;
  std::uint64_t from = log.calls.size();
  std::uint64_t to = 0;
  for (const Callee& callee : log.callees) {
    // One that is made as often as there are steps, or a whole number of times as often, is made in all.
    is_wanted.push_back(callee.count >= 3 && callee.count % steps.size() != 0 ? 1 : 0);
    if (is_wanted.back() == 0) continue;
    from = std::min(from, callee.first);
    to = std::max(to, callee.last + 1);
  }
  std::size_t index = 0;
  Interval step = steps[0];
  for (std::size_t place = from; place < to; ++place) {
    const LoggedCall call = log.calls[place];
    if (is_wanted[call.callee] == 0) continue;
    while (call.enter >= step.end && index + 1 < steps.size()) step = steps[++index];
    if (call.enter >= step.begin && call.enter < step.end) memberships[call.callee].add(index);
  }
  std::vector<OccasionalCall> found;
  std::set<std::uint64_t> seen;
  std::vector<std::size_t> order(memberships.size());
  std::iota(order.begin(), order.end(), 0);
  // Reading the clock says nothing of what a step does.
  std::ranges::stable_partition(order, [&](std::size_t id) { return !log.callees[id].is_query; });
  for (const std::size_t id : order) {
    const Membership& in = memberships[id];
    if (in.count < 3 || 2 * in.count > steps.size() || !seen.insert(in.hash).second) continue;
    const bool has_period = in.count > 3 && in.breaks <= (in.count > 5 ? 1 : 0);
    found.push_back({log.callees[id].name, log.callees[id].site, in.count, has_period ? in.period : 0, in.some});
  }
  return found;
}

std::vector<Question> measure(const Intervals& steps, const std::vector<OccasionalCall>& occasional, MainLoop& loop) {
  loop.count = steps.size();
  loop.begin = steps[0].begin;
  loop.end = steps[steps.size() - 1].end;
  const Lengths all(steps, spread(0, loop.count, most_sorted));
  loop.median = all.middle;
  go_through(steps, loop);

  const std::size_t few = std::clamp<std::size_t>(loop.count / 16, 2, most_looked_into);
  const Indices usual = all.typical(few);
  std::vector<Question> questions;
  for (MainLoop::Step& step : loop.longest) {
    if (step.is_slow || questions.empty()) questions.push_back({{step.index}, usual, &step.reason});
  }

  std::multimap<Time, std::pair<const OccasionalCall*, Lengths>, std::greater<>> by_cost;
  for (const OccasionalCall& call : occasional) {
    Lengths lengths(steps, call.some);
    if (5 * lengths.middle <= 6 * loop.median || lengths.low <= loop.median) continue;
    const Time cost = (lengths.middle - loop.median) * static_cast<Time::rep>(call.count);
    by_cost.emplace(cost, std::pair(&call, std::move(lengths)));
  }
  loop.variants.reserve(most_variants);
  std::set<std::uint64_t> taken;
  for (const auto& [cost, variant] : by_cost) {
    const auto& [call, lengths] = variant;
    const auto known = std::ranges::count_if(call->some, [&](std::uint64_t index) { return taken.contains(index); });
    if (loop.variants.size() == most_variants || 4 * known > 3 * std::ssize(call->some)) continue;
    taken.insert(call->some.begin(), call->some.end());
    loop.variants.push_back({call->name, call->site, call->count, call->some.front(), call->period, lengths.middle});
    Indices members = spread(0, call->some.size(), few);
    for (std::uint64_t& member : members) member = call->some[member];
    questions.push_back({std::move(members), usual, &loop.variants.back().reason});
  }

  if (const std::uint64_t fifth = loop.count / 5; fifth >= 4) {
    const Lengths early(steps, spread(0, fifth, most_sorted / 4));
    const Lengths late(steps, spread(loop.count - fifth, loop.count, most_sorted / 4));
    const Time change = std::chrono::abs(late.middle - early.middle);
    const bool is_clear =
        10 * change > early.middle && to_seconds(change) > 4 * std::hypot(early.error(), late.error());
    loop.drift = {early.middle, late.middle, is_clear};
    if (is_clear && late.middle > early.middle)
      questions.push_back({late.typical(few), early.typical(few), &loop.drift->reason});
  }
  return questions;
}

}  // namespace hpctrace::analysis::steps
