#include <fmt/format.h>

#include "analysis/summary/summary_report.hpp"
#include "cli/commands.hpp"
#include "cli/staged_page.hpp"
#include "cli/together.hpp"
#include "cli/trace_choice.hpp"
#include "output/html/page.hpp"
#include "output/json/json.hpp"
#include "output/text/text.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

void write_page(const analysis::Report& report, const fs::path& trace, const fs::path& file) {
  StagedPage page(file);
  page.publish(report.summary ? output::html::page(report) : output::html::page(report, *open_trace(trace)));
}

// Only the root gets it.
std::optional<analysis::Report> report_on(const fs::path& trace, const analysis::Selection& selection,
                                          bool is_profile_only, trace::Workers& processes) {
  if (processes.broadcast(processes.is_root() && analysis::is_summary(trace))) {
    if (!processes.is_root()) return std::nullopt;
    analysis::Report result = analysis::summary_report(trace, selection);
    result.is_profile_only = is_profile_only;
    return result;
  }
  const std::unique_ptr<trace::Trace> opened = open_trace(trace, processes);
  if (!opened) return std::nullopt;
  analysis::Report result = is_profile_only ? analysis::make_profile(*opened, processes, selection)
                                            : analysis::make_report(*opened, processes, selection);
  if (!processes.is_root()) return std::nullopt;
  if (!result.whereabouts && !result.integrity.unfinished_ranks.empty())
    result.whereabouts = analysis::find_whereabouts(*open_trace(trace, Extent::recent));
  return result;
}

void report(const Arguments& arguments, trace::Workers& processes) {
  auto selection = chosen_part(arguments);
  selection.step = arguments.get("step").value_or("");
  if (arguments.has("html") && arguments.has("json")) throw Error("--html and --json are two reports. Choose one.");
  if (arguments.has("html") && arguments.has("profile"))
    throw Error("--html needs the full report. Leave out --profile.");
  // Before the analysis, which may take minutes.
  if (const auto file = arguments.get("html"); file && !fs::is_directory(fs::absolute(*file).parent_path())) {
    throw Error("cannot write " + *file + ": its folder does not exist. Make it, or give another path.");
  }
  const fs::path trace = processes.is_root() ? chosen_trace(arguments) : fs::path();
  const std::optional<analysis::Report> found = report_on(trace, selection, arguments.has("profile"), processes);
  if (!found) return;
  const analysis::Report& result = *found;
  if (const auto file = arguments.get("html")) {
    write_page(result, trace, *file);
  } else {
    const auto length = arguments.has("all") ? output::Length::all_rows : output::Length::about_a_screen;
    fmt::print("{}", arguments.has("json") ? output::report_json(result) : output::report_text(result, length));
  }
  mention_choice(arguments, trace);
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Show why the job was slow, and where the time and the bytes went",
          .operand = trace_operand(),
          .options = with_selection(
              {{"json", "", "Print everything, for scripts"},
               {"html", "FILE", "Write the report and a timeline as one web page"},
               {"all", "", "List every table and row, not only the largest"},
               {"profile", "", "Give only the time in each call and construct, which is faster"},
               {"step", "REGION", "Take each user region of this name as a step; with 'off', look for no steps"},
               alone_option()}),
          .examples = {"hpctrace report", "hpctrace report hpctrace-trace --from 2 --to 2.5 --ranks 0-3",
                       "hpctrace report hpctrace-trace --json > report.json",
                       "mpiexec -n 16 hpctrace report hpctrace-trace"},
          .run = together<report>};
}

}  // namespace hpctrace::cli
