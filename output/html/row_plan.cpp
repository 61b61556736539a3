#include "output/html/row_plan.hpp"

namespace hpctrace::output::html {
namespace {

constexpr std::size_t most_ranks_of_small_job = 256;
constexpr std::size_t most_rows_of_large_job = 128;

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
  for (const int rank : report.integrity.ranks) {
    if (!selection.has_rank(rank) || report.integrity.left_out_ranks.contains(rank)) continue;
    ranks.insert(rank);
    rows += rows_of(rank);
  }
  if (ranks.size() <= most_ranks_of_small_job && rows <= most_rows) return;

  const std::set<int> selected = std::exchange(ranks, {});
  rows = 0;
  for (const int rank : by_interest(report)) {
    const bool fits = rows == 0 || rows + rows_of(rank) <= most_rows_of_large_job;
    if (fits && selected.contains(rank) && ranks.insert(rank).second) rows += rows_of(rank);
  }
}

}  // namespace hpctrace::output::html
