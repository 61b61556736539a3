#include "output/html/page.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "output/export/staged_output.hpp"
#include "output/html/page_data.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::page {
namespace {

using exports::StagedOutput;

// web/page.html with its styles and scripts, on either side of the data.
constexpr std::array<std::string_view, 2> frame{
#include "page.html.inc"
};

bool is_earlier_page(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;
  const Mapping content(try_open(file, O_RDONLY), Mapping::Access::read);
  return content.bytes().substr(0, 512).find(R"(<meta name="generator" content="hpctrace">)") != std::string_view::npos;
}

Json read_timeline(const fs::path& path, const analysis::Report& report, analysis::Selection selection) {
  // A running job's trace has grown since the report.
  if (report.integrity.is_running) selection.to = selection.clip(report.integrity.end);
  const auto trace = open_trace(path);
  Timeline timeline(trace->catalog(), report, selection);
  exports::Cut cut(selection, timeline);
  exports::MessageArrows arrows(selection, [&](const exports::Arrow& arrow) { timeline.add(arrow); });
  trace::Traffic traffic({&arrows});
  trace::Together both(cut, traffic);
  const trace::Integrity integrity = trace->read(both);
  cut.finish(integrity.end);
  traffic.finish(integrity);
  timeline.finish();
  return timeline_data(timeline);
}

}  // namespace

void write_page(const fs::path& trace, const analysis::Report& report, const analysis::Selection& selection,
                const fs::path& file) {
  StagedOutput output(file, StagedOutput::Kind::file,
                      is_earlier_page(file) ? StagedOutput::Existing::replace : StagedOutput::Existing::keep);
  Json data = report_data(report, selection);
  data["timeline"] = read_timeline(trace, report, selection);
  const Descriptor page = file == "-" ? Descriptor(dup(STDOUT_FILENO)) : open_file(output.path(), O_WRONLY);
  if (!write_all(page, frame[0]) || !write_all(page, embedded(data)) || !write_all(page, frame[1]))
    fail_on("write", file);
  output.publish();
}

}  // namespace hpctrace::page
