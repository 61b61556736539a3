#include <fmt/core.h>

#include "cli/commands.hpp"
#include "output/json/json.hpp"
#include "output/text/text.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

int where(const Arguments& arguments) {
  const auto result = analysis::find_whereabouts(*open_trace(arguments.operands.front(), Extent::recent));
  fmt::print("{}", arguments.has("json") ? output::where_json(result) : output::where_text(result));
  return 0;
}

}  // namespace

Command where_command() {
  return {.name = "where",
          .summary = "Say where each rank is stuck, in a running job or a dead one",
          .operand = {"DIR", "The trace's folder"},
          .options = {{"json", "", "Print it for scripts"}},
          .examples = {"hpctrace where hpctrace-trace"},
          .run = where};
}

}  // namespace hpctrace::cli
