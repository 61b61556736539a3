#include "output/common/site_totals.hpp"

namespace hpctrace::output {

std::vector<SiteTotal> site_totals(const analysis::Report& report) {
  constexpr std::string_view member = omp::implicit_task_enter.name;
  std::map<std::tuple<Source, std::string_view, trace::SiteId>, SiteTotal> by_place;
  for (const analysis::Profile::Row& row : report.profile) {
    // Implicit tasks would repeat their parallel regions.
    if (row.source == Source::openmp && row.name == member.substr(0, member.rfind('_'))) continue;
    SiteTotal& total = by_place[{row.source, row.name, row.site}];
    if (total.slowest == nullptr || row.time > total.slowest->time) total.slowest = &row;
    total.count += row.count;
    total.time += row.time;
    total.durations += row.durations;
  }
  std::vector<SiteTotal> totals;
  for (const auto& [place, total] : by_place) totals.push_back(total);
  std::ranges::stable_sort(totals, std::greater{}, &SiteTotal::time);
  return totals;
}

}  // namespace hpctrace::output
