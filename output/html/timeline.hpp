// What the page knows of a timeline before it looks at any stretch of it.
#pragma once

#include "output/html/drawing.hpp"

namespace hpctrace::analysis {
struct Report;
struct Selection;
}  // namespace hpctrace::analysis
namespace hpctrace::trace {
class Trace;
}

namespace hpctrace::output::html {

struct Outline {
  Time begin{};
  Time end{};
  std::vector<Row> rows;
  std::vector<CounterId> counters;
  std::vector<Labels::Label> labels;
  HeatMap heat;
  bool lacks_threads = false;
  bool lacks_counters = false;
  bool lacks_names = false;

  static auto members(auto& self) {
    return std::tie(self.begin, self.end, self.rows, self.counters, self.labels, self.heat, self.lacks_names);
  }
};

// For a page that stands alone.
struct Timeline {
  Outline outline;
  // The whole run, and then a closer look at the worst instance of each finding.
  std::vector<Stretch> stretches;
};

Timeline read_timeline(trace::Trace& trace, const analysis::Report& report, const analysis::Selection& selection);

}  // namespace hpctrace::output::html
