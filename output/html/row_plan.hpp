// Which ranks the timeline shows thread by thread, and which together.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output::html {

struct RowPlan {
  struct Group {
    int first;
    int last;
  };
  static constexpr std::size_t most_rows = 2048;

  RowPlan(const analysis::Report& report, const analysis::Selection& selection);

  [[nodiscard]] std::optional<std::size_t> group_of(int rank) const;

  std::vector<Group> groups;  // Of all ranks, in order. A small job has none.
  std::set<int> detailed_ranks;
};

}  // namespace hpctrace::output::html
