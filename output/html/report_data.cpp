#include <ranges>

#include "analysis/model/activity_text.hpp"
#include "core/support/text.hpp"
#include "output/common/ending.hpp"
#include "output/common/run.hpp"
#include "output/common/site_totals.hpp"
#include "output/common/warnings.hpp"
#include "output/html/page_data.hpp"
#include "output/html/table_data.hpp"
#include "output/steps/steps.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output::html {
namespace {

using analysis::Report;

Json or_null(std::optional<double> figure) { return figure ? Json(*figure) : Json(); }
Json or_null(std::optional<Time> time) { return time ? Json(time->count()) : Json(); }

// "compute (1.20 s), pack (310 ms)".
std::string functions_text(const Report& report, const analysis::Breakdown& breakdown) {
  std::string text;
  for (const analysis::FunctionTime& one : breakdown.functions | std::views::take(3))
    text += (text.empty() ? "" : ", ") + report.site(one.site).function + " (" + time_text(one.time) + ")";
  return text;
}

Json span_data(const analysis::Span& span) {
  return {{"rank", span.thread.rank},
          {"thread", span.thread.thread},
          {"begin", span.begin.count()},
          {"end", span.end.count()}};
}

Json efficiency_data(const analysis::Efficiency& node) {
  Json factors = Json::array();
  for (const analysis::Efficiency& factor : node.factors) factors.push_back(efficiency_data(factor));
  return {{"label", node.label}, {"value", or_null(node.value)}, {"factors", factors}};
}

Json profile_data(const Report& report) {
  const auto row = [&](const SiteTotal& total) -> Json {
    const Source source = total.slowest->source;
    return {{"name", total.slowest->name},
            {"source", source == Source::mpi      ? "MPI"
                       : source == Source::openmp ? "OpenMP"
                                                  : "program"},
            {"site", site_data(report, total.slowest->site)},
            {"count", total.count},
            {"time", total.time.count()},
            {"median", or_null(total.durations.median())},
            {"longest", or_null(total.durations.longest())},
            {"most", total.slowest->time.count()},
            {"rank", total.slowest->rank}};
  };
  return table(site_totals(report), row, 600'000);
}

// In a large job, a row or column stands for `step` ranks.
Json matrix_data(const Report& report) {
  constexpr int most_groups = 128;
  const analysis::Volumes& volumes = report.volumes;
  int first = trace::largest_job;
  int last = -1;
  for (const auto* amounts : {&volumes.messages, &volumes.unreceived}) {
    for (const auto& [ranks, amount] : *amounts) {
      first = std::min({first, ranks.first, ranks.second});
      last = std::max({last, ranks.first, ranks.second});
    }
  }
  if (last < 0) return {};
  const int step = (last - first) / most_groups + 1;
  // The count and the bytes of those that were matched, and of those that were not.
  std::map<std::pair<int, int>, std::array<std::uint64_t, 4>> sums;
  for (const bool is_matched : {true, false}) {
    for (const auto& [ranks, amount] : is_matched ? volumes.messages : volumes.unreceived) {
      auto& sum = sums[{(ranks.first - first) / step, (ranks.second - first) / step}];
      sum[is_matched ? 0 : 2] += amount.count;
      sum[is_matched ? 1 : 3] += is_matched ? amount.received : amount.sent;
    }
  }
  Json cells = Json::array();
  for (const auto& [groups, sum] : sums) cells.push_back({groups.first, groups.second, sum[0], sum[1], sum[2], sum[3]});
  return {{"first", first}, {"last", last}, {"step", step}, {"cells", cells}};
}

void add_diagnosis(const Report& report, Json& data) {
  const analysis::Diagnosis& diagnosis = report.diagnosis;
  data["findings"] = Json::array();
  for (const analysis::Finding& finding : report.findings) {
    data["findings"].push_back({{"kind", name_of(finding.kind)},
                                {"isVerdict", finding.is_verdict()},
                                {"ranks", finding.ranks.empty() ? "" : format_ranks(finding.ranks)},
                                {"gain", or_null(finding.gain)},
                                {"text", finding.text},
                                {"advice", finding.advice},
                                {"worst", finding.worst ? span_data(*finding.worst) : Json()}});
  }
  data["coverage"] = report.coverage;
  data["efficiency"] = efficiency_data(diagnosis.efficiency);
  data["efficiencyNotes"] = efficiency_notes(diagnosis);
  data["causes"] = table(diagnosis.causes, [&](const analysis::Cause& cause) -> Json {
    return {{"name", activity_text(cause.activity)},
            {"site", site_data(report, cause.activity.site)},
            {"rank", cause.thread.rank},
            {"thread", cause.thread.thread},
            {"time", cause.time.count()},
            {"functions", functions_text(report, cause.breakdown)},
            {"worst", span_data(cause.worst)}};
  });
  data["waits"] = table(diagnosis.waits, [&](const analysis::WaitTotal& wait) -> Json {
    return {{"kind", name_of(wait.kind)},
            {"name", wait.name},
            {"site", site_data(report, wait.site)},
            {"rank", wait.thread.rank},
            {"thread", wait.thread.thread},
            {"count", wait.count},
            {"time", wait.time.count()},
            {"worst", span_data(wait.worst)}};
  });
  data["devices"] = table(diagnosis.devices, [&](const analysis::DeviceUse& use) -> Json {
    return {{"rank", use.rank},
            {"device", use.device},
            {"time", use.busy.count()},
            {"share", or_null(busy_share(use, diagnosis))},
            {"whileIdle", idle_text(use, report)}};
  });
  data["phases"] = table(diagnosis.phases, [](const analysis::Phase& phase) -> Json {
    return {{"name", phase.name.empty() ? "(outside any region)" : phase.name},
            {"time", phase.parts.total().count()},
            {"waiting", phase.parts.waits().count()},
            {"path", phase.critical_path.count()},
            {"efficiency", or_null(phase.efficiency.value)}};
  });
}

Json critical_path_data(const Report& report) {
  const analysis::CriticalPath& path = report.diagnosis.critical_path;
  Json segments = Json::array();
  for (const analysis::Span& span : path.segments) segments.push_back(span_data(span));
  const auto line_data = [&](const analysis::CriticalPath::Line& line) -> Json {
    return {{"name", activity_text(line.activity)},
            {"site", site_data(report, line.activity.site)},
            {"rank", line.thread.rank},
            {"thread", line.thread.thread},
            {"time", line.time.count()},
            {"functions", functions_text(report, line.breakdown)}};
  };
  return {{"segments", segments}, {"isSummary", path.is_summary}, {"lines", table(path.lines, line_data)}};
}

// The ranks that the verdict blames, for the timeline to mark.
Json faults_data(const Report& report) {
  Json faults = Json::array();
  if (!report.whereabouts) return faults;
  for (const int rank : report.whereabouts->deadlock.ranks) faults.push_back({{"rank", rank}, {"word", "stuck"}});
  for (const auto& death : report.whereabouts->deaths) {
    faults.push_back({{"rank", death.rank},
                      {"word", death.how.empty() ? "died?" : "died"},
                      {"time", death.time.count()},
                      {"how", death.how},
                      {"where", death.where}});
  }
  return faults;
}

Json steps_data(const Report& report) {
  if (report.summary) return {};
  Json data{{"lines", step_lines(report, report)}, {"median", 0}, {"points", Json::array()}};
  const std::vector<int> ranks = report.selection.ranks_of(report.integrity);
  if (!report.main_loop || ranks.empty()) return data;
  const analysis::MainLoop& loop = *report.main_loop;
  data["median"] = loop.median.count();
  for (const analysis::MainLoop::Point& point : loop.points) {
    const auto slow = std::ranges::find(loop.longest, point.longest, &analysis::MainLoop::Step::index);
    const bool has_reason = slow != loop.longest.end() && slow->reason;
    const analysis::Span slowest{has_reason ? slow->reason->thread : ThreadId{ranks.front()}, point.longest_begin,
                                 point.longest_end};
    data["points"].push_back({{"index", point.first},
                              {"count", point.count},
                              {"shortest", point.shortest.count()},
                              {"longest", slowest.length().count()},
                              {"which", point.longest},
                              {"slowest", span_data(slowest)}});
  }
  return data;
}

Json course_data(const Report& report) {
  if (!report.summary) return {};
  Json bins = Json::array();
  for (const auto& bin : report.summary->course) {
    bins.push_back({{"begin", bin.begin.count()},
                    {"end", bin.end.count()},
                    {"parts", {bin.work.count(), bin.openmp.count(), bin.mpi.count(), bin.idle.count()}}});
  }
  return {{"bins", std::move(bins)}, {"limits", report.summary->limits}};
}

}  // namespace

Json heading_data(const trace::Integrity& integrity, const std::string& size, const std::vector<std::string>& missing) {
  return {{"program", fs::path(integrity.program).filename().string()},
          {"size", size},
          {"run", run_lines(integrity)},
          {"isWhole", integrity.flaws().empty()},
          {"missing", table(missing, [](const std::string& line) { return Json(line); })}};
}

Json report_data(const Report& report) {
  Json data = heading_data(report.integrity, run_size(report), warnings(report));
  data.update({{"verdict", opening(report)},
               {"faults", faults_data(report)},
               {"profile", profile_data(report)},
               {"matrix", matrix_data(report)},
               {"course", course_data(report)},
               {"steps", steps_data(report)},
               {"criticalPath", critical_path_data(report)}});
  data["openCalls"] = table(report.open_calls, [](const analysis::OpenCall& call) -> Json {
    return {{"name", call.name},
            {"site", {{"brief", call.site.brief()}, {"full", call.site.full()}}},
            {"rank", call.thread.rank},
            {"thread", call.thread.thread},
            {"time", call.duration.count()}};
  });
  add_diagnosis(report, data);
  add_function_data(report, data);
  return data;
}

}  // namespace hpctrace::output::html
