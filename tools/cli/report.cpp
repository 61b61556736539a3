#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/finish/open_trace.hpp"
#include "tools/views/views.hpp"

namespace hpctrace::cli {
namespace {

int report(const Arguments& arguments) {
  const analysis::Report result = analysis::make_report(*open_trace(arguments.operands.front()));
  const auto length = arguments.has("all") ? views::Length::all_rows : views::Length::about_a_screen;
  fmt::print("{}", arguments.has("json") ? views::report_json(result) : views::report_text(result, length));
  return 0;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Show where the time and the bytes went",
      .operand = {"DIR", "A trace's folder, or the output of your own LTTng session"},
      .options = {{"json", "", "Print everything, for scripts"}, {"all", "", "List every row, not only the largest"}},
      .examples = {"hpctrace report hpctrace-trace", "hpctrace report hpctrace-trace --json > profile.json"},
      .run = report};
}

}  // namespace hpctrace::cli
