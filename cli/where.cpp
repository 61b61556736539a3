#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/trace_choice.hpp"
#include "output/json/json.hpp"
#include "output/text/text.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

int where(const Arguments& arguments) {
  const fs::path trace = chosen_trace(arguments);
  const auto result = analysis::find_whereabouts(*open_trace(trace, Extent::recent));
  fmt::print("{}", arguments.has("json") ? output::where_json(result) : output::where_text(result));
  mention_choice(arguments, trace);
  return 0;
}

}  // namespace

Command where_command() {
  return {.name = "where",
          .summary = "Say where each rank is stuck, in a running job or a dead one",
          .operand = trace_operand(),
          .options = {{"json", "", "Print it for scripts"}},
          .examples = {"hpctrace where hpctrace-trace"},
          .run = where};
}

}  // namespace hpctrace::cli
