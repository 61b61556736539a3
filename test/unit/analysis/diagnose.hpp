// Diagnoses a synthetic trace, and gives the tables as text to compare.
#pragma once

#include <fmt/format.h>

#include "output/json/json.hpp"
#include "test/support/matchers.hpp"
#include "test/unit/analysis/synthetic_trace.hpp"

namespace hpctrace::test {

using analysis::Diagnosis;
using analysis::Selection;
using trace::Time;
using Rows = std::vector<std::string>;
using namespace std::chrono_literals;

inline double in_ms(Time time) { return 1e3 * trace::to_seconds(time); }

inline analysis::Report report_of(SyntheticTrace& trace, const Selection& selection, const analysis::Tuning& tuning) {
  trace::Alone alone;
  return analysis::make_report(trace, alone, selection, tuning);
}

// Every test here is also one of sharing the work, with many exchanges and a home on each worker.
inline Diagnosis diagnose(SyntheticTrace& trace, const Selection& selection = {}) {
  const analysis::Report whole = report_of(trace, selection, {.threads = 1});
  const analysis::Report shared = report_of(trace, selection, {.threads = 3, .round = 17, .threads_per_home = 1});
  EXPECT_EQ(output::report_json(shared), output::report_json(whole));
  return whole.diagnosis;
}

// Rows read "RANK.THREAD line LINE: TIME".
inline std::string row(trace::ThreadId thread, trace::SiteId line, Time time) {
  return fmt::format("{}.{} line {}: {:g}", thread.rank, thread.thread, line, in_ms(time));
}

inline Rows text_of(const std::vector<analysis::WaitTotal>& waits) {
  Rows rows;
  for (const auto& wait : waits)
    rows.push_back(std::string(name_of(wait.kind)) + " " + row(wait.thread, wait.site, wait.time));
  return rows;
}

template <class Row>
Rows text_of(const std::vector<Row>& activities) {
  Rows rows;
  for (const Row& one : activities) rows.push_back(row(one.thread, one.activity.site, one.time));
  return rows;
}

}  // namespace hpctrace::test
