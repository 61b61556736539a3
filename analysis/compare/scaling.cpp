#include "analysis/compare/scaling.hpp"

#include <algorithm>

namespace hpctrace::analysis::compare {
namespace {

using Value = std::optional<double>;

Value efficiency_of(const Side& side, const std::string& key) {
  const auto is_known = [&](const Run& run) { return run.efficiency.contains(key) && run.efficiency.at(key); };
  if (!std::ranges::all_of(side.runs, is_known)) return std::nullopt;
  return side.mean([&](const Run& run) { return run.efficiency.at(key).value_or(0); });
}

// The problem is the same if the work in all is nearer to constant than the work of a thread.
Scaling::Kind guess_kind(const Side& small, const Side& large) {
  const double growth = std::sqrt(large.threads() / small.threads());
  const auto on_core = [](const Run& run) { return run.work - run.without_core; };
  return large.mean(on_core) > growth * small.mean(on_core) ? Scaling::Kind::weak : Scaling::Kind::strong;
}

std::vector<Scaling::Row> parallel_rows(const std::vector<Side>& sides) {
  const auto on_all = [&](const auto& test) { return std::ranges::all_of(sides, test); };
  const bool has_ranks = !on_all([](const Side& side) { return side.runs.front().ranks == 1; });
  const bool has_threads =
      !on_all([](const Side& side) { return side.threads() < 1.1 * static_cast<double>(side.runs.front().ranks); });
  const bool knows_levels = on_all([](const Side& side) { return efficiency_of(side, "mpi_parallel").has_value(); });
  std::vector<Scaling::Row> rows{{"parallel", "Parallel efficiency", 1}};
  if (has_ranks && has_threads && knows_levels) {
    for (const auto& [key, label] : {std::pair<std::string, std::string>("mpi", "MPI"), {"omp", "OpenMP"}}) {
      rows.push_back({key + "_parallel", label + " parallel efficiency", 2});
      rows.push_back({key + "_load_balance", label + " load balance", 3});
      rows.push_back({key + "_communication", label + " communication", 3});
    }
  } else {
    rows.push_back({"load_balance", "Load balance", 2});
    rows.push_back({"communication", "Communication", 2});
  }
  for (Scaling::Row& row : rows) {
    for (const Side& side : sides) row.values.push_back(efficiency_of(side, row.key));
  }
  return rows;
}

std::optional<std::size_t> falling_row(const std::vector<Scaling::Row>& rows) {
  std::optional<std::size_t> falling;
  double least_kept = 0.95;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Value first = rows[i].values.front();
    const Value last = rows[i].values.back();
    const bool has_factors = i + 1 < rows.size() && rows[i + 1].depth > rows[i].depth;
    if (has_factors || !first || !last || *last >= least_kept * *first) continue;
    least_kept = *last / *first;
    falling = i;
  }
  return falling;
}

}  // namespace

Scaling scaling_of(const std::vector<Side>& sides, std::optional<Scaling::Kind> kind, std::vector<Change> changes) {
  const Side& base = sides.front();
  Scaling scaling;
  scaling.kind = kind.value_or(guess_kind(base, sides.back()));
  scaling.is_guessed = !kind;
  const auto problem = [&](const Side& side) {
    return scaling.kind == Scaling::Kind::weak ? side.threads() / base.threads() : 1;
  };
  Scaling::Row global{"global", "Global efficiency", 0};
  Scaling::Row computation{"computation_scaling", "Computation scaling", 1};
  for (const Side& side : sides) {
    const double speedup = problem(side) * base.seconds() / side.seconds();
    scaling.sizes.push_back({{}, side.runs.front().ranks, side.threads(), side.seconds(), speedup});
    for (const Run& run : side.runs) scaling.sizes.back().folders.push_back(run.folder);
    const double work = side.mean(&Run::work);
    const Value parallel = efficiency_of(side, "parallel");
    // Without the parallel efficiency, what looks like work may be waiting.
    const Value scaled = work > 0 && parallel ? Value(problem(side) * base.mean(&Run::work) / work) : std::nullopt;
    computation.values.push_back(scaled);
    global.values.push_back(scaled && parallel ? Value(*scaled * *parallel) : std::nullopt);
  }
  scaling.rows = parallel_rows(sides);
  scaling.rows.insert(scaling.rows.begin(), std::move(global));
  scaling.rows.push_back(std::move(computation));
  scaling.falling = falling_row(scaling.rows);

  for (Change& change : changes) {
    change.before *= problem(sides.back()) * base.threads() / sides.back().threads();
    change.waiting = 0;
  }
  std::ranges::stable_sort(changes, std::greater(), &Change::difference);
  scaling.losses = std::move(changes);
  return scaling;
}

}  // namespace hpctrace::analysis::compare
