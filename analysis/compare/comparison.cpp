#include "analysis/compare/comparison.hpp"

#include <algorithm>

#include "analysis/compare/caveats.hpp"
#include "analysis/compare/changes.hpp"
#include "analysis/compare/flames.hpp"
#include "analysis/compare/noise.hpp"
#include "analysis/compare/scaling.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::analysis::compare {
namespace {

Difference difference_between(const Side& before, const Side& after) {
  const Basis basis = basis_of(before, after);
  return {before.seconds(), after.seconds(), noise_between(before, after), basis,
          changes_between(before, after, basis)};
}

bool have_one_size(const Side& one, const Side& other) {
  const auto [fewer, more] = std::minmax({one.threads(), other.threads()});
  return one.runs.front().ranks == other.runs.front().ranks && (more < 1.1 * fewer || more - fewer < 0.75);
}

// Runs of one size become one side.
std::vector<Side> by_size(std::vector<Side> sides) {
  std::vector<Side> sizes;
  for (Side& side : sides) {
    const auto same = std::ranges::find_if(sizes, [&](const Side& size) { return have_one_size(size, side); });
    if (same == sizes.end()) {
      sizes.push_back(std::move(side));
    } else {
      std::ranges::move(side.runs, back_inserter(same->runs));
    }
  }
  std::ranges::stable_sort(sizes, {}, &Side::threads);
  return sizes;
}

// It fails if the slowdown is over the limit, and half of the limit is left when the noise is taken off.
Gate judge(const Side& before, const Side& after, double percent) {
  for (const Side* side : {&before, &after}) {
    for (const Run& run : side->runs) {
      if (run.has_ended) continue;
      throw Error(printable(run.folder) +
                  " is incomplete: its job did not end normally, so --fail-if-slower cannot "
                  "judge its time. Run it again.");
    }
  }
  const double limit = percent / 100 * before.seconds();
  const double loss = after.seconds() - before.seconds();
  if (loss <= limit) return {percent, Gate::Result::passed};
  return {percent, loss - noise_between(before, after) > limit / 2 ? Gate::Result::failed : Gate::Result::too_noisy};
}

}  // namespace

double Side::threads() const {
  const double threads = mean(&Run::threads);
  // Ranks begin and end a little apart.
  return std::abs(threads - std::round(threads)) < 0.1 * threads ? std::round(threads) : threads;
}

Comparison compare(std::vector<Side> sides, const Request& request) {
  Comparison result;
  const bool scales = !std::ranges::all_of(sides, [&](const Side& side) { return have_one_size(sides.front(), side); });
  if (request.scaling && !scales) throw Error("--scaling needs runs with different numbers of ranks or threads.");
  // Two runs stay as they were given, so that the verdict answers the question as it was put.
  const bool is_pair = sides.size() == 2;
  if (scales && !is_pair) sides = by_size(std::move(sides));
  if (request.fail_if_slower) result.gate = judge(sides.front(), sides.back(), *request.fail_if_slower);
  result.overall = difference_between(sides.front(), sides.back());
  result.flames = flames_of(sides.front(), sides.back());
  name_callers(result.flames, result.overall.changes);
  for (std::size_t i = 1; !scales && !is_pair && i < sides.size(); ++i)
    result.history.push_back(difference_between(sides[i - 1], sides[i]));
  if (scales) {
    const std::vector<Side> sizes = by_size(sides);
    result.scaling = scaling_of(sizes, request.scaling, difference_between(sizes.front(), sizes.back()).changes);
  }
  result.sides = std::move(sides);
  add_caveats(result);
  return result;
}

}  // namespace hpctrace::analysis::compare
