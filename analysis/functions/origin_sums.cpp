#include "analysis/functions/origin_sums.hpp"

#include <algorithm>

namespace hpctrace::analysis {
namespace {

// With its time.
std::pair<SiteId, Time> heaviest(const std::map<SiteId, Time>& sites) {
  return *std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace

void FunctionSum::add(const Origin& origin, Time time, Time blocked) {
  sum_.time += time;
  sum_.blocked += blocked;
  if (origin.is_io != 0) sum_.io += time;
  lines_[origin.line] += time;
  callees_[origin.callee] += time;
  callers_[origin.named_caller] += time;
}

FunctionTime FunctionSum::result() const {
  const auto [callee, in_callee] = heaviest(callees_);
  const Time time = std::max(sum_.time, Time{});
  return {.site = heaviest(lines_).first,
          .time = time,
          .blocked = std::clamp(sum_.blocked, Time{}, time),
          .io = std::clamp(sum_.io, Time{}, time),
          .callee = 2 * in_callee > time ? callee : unknown_site,
          .caller = heaviest(callers_).first};
}

void fit_functions(Breakdown& breakdown, Time whole) {
  std::vector<FunctionTime>& functions = breakdown.functions;
  std::ranges::sort(functions, std::greater{}, [](const FunctionTime& one) { return std::pair(one.time, ~one.site); });
  Time all{};
  for (const FunctionTime& one : functions) all += one.time;
  for (FunctionTime& one : functions) {
    for (Time* part : {&one.time, &one.blocked, &one.io}) {
      if (all > whole) *part = std::chrono::floor<Time>(*part * (to_seconds(whole) / to_seconds(all)));
    }
    breakdown.io += one.io;
  }
  functions.resize(std::min(functions.size(), Breakdown::most_functions));
  std::erase_if(functions, [](const FunctionTime& one) { return one.time == Time{}; });
}

Breakdown breakdown_of(const OriginSums& sums, const Catalog& catalog, Time whole) {
  constexpr std::uint64_t fewest_samples = 3;
  Weight all;
  for (const auto& [origin, weight] : sums) all += weight;
  std::map<FunctionId, FunctionSum> by_function;
  for (const auto& [origin, weight] : sums) {
    const Time time = all.samples >= fewest_samples ? weight.time() : weight.blocked;
    if (origin.line != unknown_site && time > Time{})
      by_function[function_of(catalog.site(origin.line))].add(origin, time, weight.blocked);
  }
  // A sample tells how long the thread has lacked a core, but not exactly where.
  Breakdown result{.without_core = std::clamp(whole - all.time(), Time{}, all.run_queue), .samples = all.samples};
  for (const auto& [id, sum] : by_function) result.functions.push_back(sum.result());
  fit_functions(result, whole);
  return result;
}

}  // namespace hpctrace::analysis
