#include "output/html/row_plan.hpp"

namespace hpctrace::output::html {
namespace {

constexpr std::size_t most_ungrouped_ranks = 256;
constexpr std::size_t most_groups = 16;  // They fit on a screen.
constexpr std::size_t most_rows_beside_groups = 128;

// The ranks that findings name, then those that made others wait most, and then the lowest.
std::vector<int> by_interest(const analysis::Report& report) {
  std::vector<int> ranks;
  for (const analysis::Finding& finding : report.findings) {
    if (finding.is_verdict()) ranks.insert(ranks.end(), finding.ranks.begin(), finding.ranks.end());
    if (finding.worst) ranks.push_back(finding.worst->thread.rank);
  }
  for (const analysis::Cause& cause : report.diagnosis.causes) ranks.push_back(cause.thread.rank);
  ranks.insert(ranks.end(), report.integrity.ranks.begin(), report.integrity.ranks.end());
  return ranks;
}

}  // namespace

RowPlan::RowPlan(const analysis::Report& report, const analysis::Selection& selection) {
  std::map<int, std::size_t> threads;
  for (const analysis::ThreadTime& thread : report.diagnosis.threads) ++threads[thread.lifetime.thread.rank];
  const auto rows_of = [&](int rank) { return std::max<std::size_t>(threads[rank], 1); };
  std::size_t rows = 0;
  for (const int rank : report.integrity.ranks) {
    if (!selection.has_rank(rank) || report.integrity.left_out_ranks.contains(rank)) continue;
    detailed_ranks.insert(rank);
    rows += rows_of(rank);
  }
  if (detailed_ranks.size() <= most_ungrouped_ranks && rows <= most_rows) return;

  const std::vector<int> ranks(detailed_ranks.begin(), detailed_ranks.end());
  const std::size_t step = (ranks.size() - 1) / most_groups + 1;
  for (std::size_t first = 0; first < ranks.size(); first += step)
    groups.push_back({ranks[first], ranks[std::min(first + step, ranks.size()) - 1]});

  detailed_ranks.clear();
  rows = 0;
  for (const int rank : by_interest(report)) {
    const bool fits = rows == 0 || rows + rows_of(rank) <= most_rows_beside_groups;
    if (fits && std::ranges::binary_search(ranks, rank) && detailed_ranks.insert(rank).second) rows += rows_of(rank);
  }
}

std::optional<std::size_t> RowPlan::group_of(int rank) const {
  const auto group = std::ranges::lower_bound(groups, rank, {}, &Group::last);
  if (group == groups.end() || rank < group->first) return std::nullopt;
  return group - groups.begin();
}

}  // namespace hpctrace::output::html
