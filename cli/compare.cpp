#include "output/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/summary/summary_report.hpp"
#include "cli/commands.hpp"
#include "cli/staged_page.hpp"
#include "core/support/text.hpp"
#include "output/json/json.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

namespace runs = analysis::compare;

constexpr int slower_status = 1;

runs::Run load_run(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    const auto text = read_file(path);
    if (!text)
      throw Error(fmt::format("cannot read {}: {}. Give a trace or a saved report.", path, describe_errno(errno)));
    return runs::read_run(path, *text);
  }
  trace::Alone alone;
  const analysis::Report report =
      analysis::is_summary(path) ? analysis::summary_report(path) : analysis::make_report(*open_trace(path), alone);
  runs::Run run = runs::read_run(path, output::report_json(report));
  run.has_ended = run.has_ended && report.integrity.unfinished_ranks.empty();
  run.frames = runs::frames_of(report, report);
  return run;
}

// Each operand is a side, unless the word "vs" divides them.
std::vector<std::vector<std::string>> paths_by_side(const std::vector<std::string>& operands) {
  const bool is_divided = std::ranges::count(operands, "vs") > 0;
  std::vector<std::vector<std::string>> sides(is_divided ? 1 : 0);
  for (const std::string& operand : operands) {
    if (operand == "vs" || !is_divided) sides.emplace_back();
    if (operand != "vs") sides.back().push_back(operand);
  }
  if (sides.size() < 2 || std::ranges::any_of(sides, [](const auto& paths) { return paths.empty(); }))
    throw Error("compare needs two sides, as in 'hpctrace compare old new' or 'hpctrace compare old-* vs new-*'.");
  return sides;
}

runs::Request request_of(const Arguments& arguments) {
  runs::Request request;
  if (const auto kind = arguments.get("scaling")) {
    if (kind != "strong" && kind != "weak")
      throw Error("--scaling cannot be '" + printable(*kind) + "'. Use strong or weak.");
    request.scaling = kind == "weak" ? runs::Scaling::Kind::weak : runs::Scaling::Kind::strong;
  }
  if (const auto limit = arguments.get("fail-if-slower")) {
    const auto percent = parse_number<double>(limit->ends_with('%') ? limit->substr(0, limit->size() - 1) : *limit);
    if (!percent || !std::isfinite(*percent) || *percent < 0)
      throw Error("--fail-if-slower cannot be '" + printable(*limit) + "'. Give a percentage, such as 5.");
    request.fail_if_slower = percent;
  }
  return request;
}

int compare(const Arguments& arguments) {
  if (arguments.has("html") && arguments.has("json")) throw Error("--html and --json are two outputs. Choose one.");
  const runs::Request request = request_of(arguments);
  const auto paths = paths_by_side(arguments.operands);
  // Before the analyses, which may take minutes.
  std::optional<StagedPage> page;
  if (const auto file = arguments.get("html")) page.emplace(*file);

  std::vector<runs::Side> sides;
  for (const std::vector<std::string>& own : paths) {
    runs::Side& side = sides.emplace_back();
    side.name = own.size() == 1 ? own.front() : fmt::format("{} (mean of {} runs)", own.front(), own.size());
    for (const std::string& path : own) side.runs.push_back(load_run(path));
  }
  const runs::Comparison result = runs::compare(std::move(sides), request);
  if (page) {
    page->publish(output::comparison_page(result));
    if (result.gate) say(output::verdict_of(result).back());
  } else {
    fmt::print("{}", arguments.has("json") ? output::comparison_json(result)
                                           : output::comparison_text(result, arguments.has("all")));
  }
  return result.gate && result.gate->result == runs::Gate::Result::failed ? slower_status : 0;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Say what changed between runs, or how a job scales",
      .operand =
          {"DIR",
           "Two or more traces or saved reports, the oldest first. The word 'vs' divides several runs of each side",
           Operand::Count::several},
      .options = {{"json", "", "Print everything, for scripts"},
                  {"html", "FILE", "Write a web page with plots and a differential flame graph"},
                  {"all", "", "List every part, not only the largest"},
                  {"fail-if-slower", "PERCENT",
                   "Exit with 1 if the last is this much slower than the first, beyond noise"},
                  {"scaling", "KIND", "strong or weak; by default it is told from the amount of work"}},
      .examples = {"hpctrace compare before after", "hpctrace compare ranks-16 ranks-32 ranks-64 --html scaling.html",
                   "hpctrace compare baseline-*.json vs new-1 new-2 new-3 --fail-if-slower 5"},
      .run = compare};
}

}  // namespace hpctrace::cli
