// Which ranks have their threads in the timeline of a page that stands alone. The heat map shows all.
#pragma once

#include <set>

#include "analysis/report/report.hpp"

namespace hpctrace::output::html {

struct RowPlan {
  static constexpr std::size_t most_rows = 2048;

  RowPlan(const analysis::Report& report, const analysis::Selection& selection);

  std::set<int> ranks;
  std::size_t rows = 0;
};

}  // namespace hpctrace::output::html
