#include "analysis/waits/excess_naming.hpp"

#include <algorithm>
#include <cmath>

namespace hpctrace::analysis::waits {
namespace {

using ComparedRows = std::vector<std::pair<Origin, Compared>>;

constexpr double fewest_samples = 2.5;  // In an excess.

Compared total_of(const ComparedRows& rows) {
  Compared sum;
  for (const auto& [origin, row] : rows) sum += row;
  return sum;
}

// What the waiting threads have to set against the late one's time.
template <class Part>
Time offset_in(const Compared& sum, Part part) {
  return std::invoke(part, sum.waiting) +
         std::max(std::invoke(part, sum.waiting_elsewhere) - std::invoke(part, sum.late_elsewhere), Time{});
}

template <class Part>
Time excess_in(const Compared& sum, Part part) {
  return std::invoke(part, sum.late) - offset_in(sum, part);
}

Time excess_of(const Compared& sum) { return excess_in(sum, &Weight::time); }

// Blocked time is measured. Samples are taken to vary as much as if they came at random, which overstates it.
bool is_beyond_chance(const Compared& sum) {
  const Time excess = excess_of(sum);
  if (excess <= Time{}) return false;
  if (2 * excess_in(sum, &Weight::blocked) >= excess && 4 * excess >= sum.late.cpu) return true;
  const auto samples = static_cast<double>(sum.late.samples);
  const double share = std::min(to_seconds(excess) / to_seconds(std::max(sum.late.cpu, Time(1))), 1.0);
  return share * samples >= std::max(fewest_samples, std::sqrt(samples * (2 - share)));
}

// The timelines show that there is an excess. All but this function is too short to hold it.
bool is_only_candidate(const Compared& sum, const Compared& all, Time cost) {
  if (all.late.samples < 3 || 2 * excess_in(all, &Weight::run_queue) > cost) return false;
  const Time unsampled = 3 * all.late.cpu / static_cast<Time::rep>(all.late.samples);
  return sum.late.time() >= cost && 2 * (all.late.time() - sum.late.time() + unsampled) < cost;
}

FunctionTime time_of(const ComparedRows& rows, Time excess) {
  const Compared all = total_of(rows);
  const bool is_offset_elsewhere = offset_in(all, &Weight::time) > all.waiting.time();
  const bool is_seen = excess_of(all) > Time{};
  FunctionSum sum;
  for (const auto& [origin, row] : rows) {
    const auto own_excess = [&](auto part) {
      const Time elsewhere = std::invoke(part, row.waiting_elsewhere) - std::invoke(part, row.late_elsewhere);
      const Time offset = std::invoke(part, row.waiting) + (is_offset_elsewhere ? elsewhere : Time{});
      return std::invoke(part, row.late) - (is_seen ? offset : Time{});
    };
    sum.add(origin, own_excess(&Weight::time), own_excess(&Weight::blocked));
  }
  FunctionTime function = sum.result();
  const double scale = to_seconds(excess) / to_seconds(std::max(function.time, Time(1)));
  for (Time* part : {&function.blocked, &function.io}) *part = std::chrono::floor<Time>(*part * scale);
  function.time = excess;
  return function;
}

// A helper that both threads run for equally long, but for the calls from one caller, is not what to fix. Gives the
// rows of those calls as that caller's own.
ComparedRows rows_of_guilty_caller(const ComparedRows& rows, const Catalog& catalog) {
  const Compared all = total_of(rows);
  for (std::size_t depth = 0; depth < Origin{}.callers.size(); ++depth) {
    std::map<FunctionId, ComparedRows> by_caller;
    for (const auto& [origin, row] : rows) {
      if (const SiteId caller = origin.callers.at(depth); caller != unknown_site) {
        by_caller[function_of(catalog.site(caller))].emplace_back(
            Origin{.line = caller, .callee = origin.line, .is_io = origin.is_io}, row);
      }
    }
    if (by_caller.empty()) break;
    const ComparedRows& calls = std::ranges::max_element(by_caller, {}, [](const auto& entry) {
                                  return excess_of(total_of(entry.second));
                                })->second;
    const Compared own = total_of(calls);
    const Time late_rest = all.late.time() - own.late.time();
    const Time waiting_rest = offset_in(all, &Weight::time) - offset_in(own, &Weight::time);
    const bool is_rest_even = late_rest > Time{} && late_rest < 2 * waiting_rest && waiting_rest < 2 * late_rest;
    if (is_rest_even && 2 * excess_of(own) >= own.late.time() && 2 * excess_of(own) >= excess_of(all) &&
        is_beyond_chance(own))
      return calls;
  }
  return {};
}

}  // namespace

Breakdown name_excess(const ComparedOrigins& origins, const Catalog& catalog, Time cost) {
  Compared all;
  std::map<FunctionId, ComparedRows> by_function;
  for (const auto& [origin, row] : origins) {
    all += row;
    if (origin.line != unknown_site) by_function[function_of(catalog.site(origin.line))].emplace_back(origin, row);
  }

  Breakdown result{.samples = all.late.samples};
  std::map<FunctionId, FunctionTime> named;
  const auto name = [&](const FunctionTime& function) {
    FunctionTime& kept = named[function_of(catalog.site(function.site))];
    const FunctionTime other = kept;
    if (function.time > other.time) kept = function;
    for (const auto part : {&FunctionTime::time, &FunctionTime::blocked, &FunctionTime::io})
      kept.*part = function.*part + other.*part;
  };
  for (const auto& [id, rows] : by_function) {
    const Compared sum = total_of(rows);
    if (sum.late.time() == Time{}) continue;
    if (const ComparedRows calls = rows_of_guilty_caller(rows, catalog); !calls.empty()) {
      name(time_of(calls, excess_of(total_of(calls))));
    } else if (is_only_candidate(sum, all, cost)) {
      name(time_of(rows, cost - std::max(excess_in(all, &Weight::run_queue), Time{})));
    } else if (is_beyond_chance(sum)) {
      name(time_of(rows, excess_of(sum)));
    }
  }

  Time in_code{};
  for (const auto& [id, function] : named) in_code += result.functions.emplace_back(function).time;
  fit_functions(result, cost);
  result.without_core = std::max(std::min(cost - in_code, excess_in(all, &Weight::run_queue)), Time{});
  // On a crowded node, more work also means more time without a core. That is still the code's doing.
  result.is_starved =
      result.samples >= 10 && 2 * result.without_core >= cost && 4 * in_code < cost && 6 * in_code < all.late.time();
  return result;
}

}  // namespace hpctrace::analysis::waits
