#include "output/html/page.hpp"

#include "output/html/page_data.hpp"

namespace hpctrace::output::html {

std::string page(const analysis::Report& report, trace::Trace& trace) {
  // web/page.html with its styles and scripts, on either side of the data.
  constexpr std::array<std::string_view, 2> frame{
#include "page.html.inc"
  };
  analysis::Selection selection = report.selection;
  // A running job's trace has grown since the report.
  if (report.integrity.is_running) selection.to = selection.clip(report.integrity.end);
  Timeline timeline(trace.catalog(), report, selection);
  read_slices(trace, selection, timeline, [&](const Arrow& arrow) { timeline.add(arrow); });
  timeline.finish();
  Json data = report_data(report);
  data["timeline"] = timeline_data(timeline);
  return std::string(frame[0]).append(embedded(data)).append(frame[1]);
}

bool is_page(std::string_view content) {
  return content.substr(0, 512).find(R"(<meta name="generator" content="hpctrace">)") != std::string_view::npos;
}

}  // namespace hpctrace::output::html
