#include "output/html/page.hpp"

#include "output/html/page_data.hpp"

namespace hpctrace::output::html {
namespace {

std::string page_with(const Json& data) {
  // web/page.html with its styles and scripts, on either side of the data.
  constexpr std::array<std::string_view, 2> frame{
#include "page.html.inc"
  };
  return std::string(frame[0]).append(embedded(data)).append(frame[1]);
}

}  // namespace

std::string page(const analysis::Report& report, trace::Trace& trace) {
  analysis::Selection selection = report.selection;
  // A running job's trace has grown since the report.
  if (report.integrity.is_running) selection.to = selection.clip(report.integrity.end);
  const Timeline timeline = read_timeline(trace, report, selection);
  const Stretch& whole = timeline.stretches.front();
  Json longest = Json::array();
  for (const auto& [label, found] : whole.occurrences) longest.push_back(instance_data(found.longest));
  Json stretches = Json::array();
  for (const Stretch& stretch : timeline.stretches) {
    stretches.push_back(stretch_data(stretch, trace.catalog()));
    if (whole.has_all()) break;
  }
  return page_with({{"report", report_data(report)},
                    {"timeline",
                     {{"outline", outline_data(timeline.outline, trace.catalog())},
                      {"stretches", std::move(stretches)},
                      {"longest", std::move(longest)}}}});
}

std::string page(const analysis::Report& report) { return page_with({{"report", report_data(report)}}); }

std::string served_page() { return page_with(nullptr); }

bool is_page(std::string_view content) {
  return content.substr(0, 512).find(R"(<meta name="generator" content="hpctrace">)") != std::string_view::npos;
}

}  // namespace hpctrace::output::html
