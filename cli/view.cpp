#include "cli/commands.hpp"
#include "core/support/file.hpp"

namespace hpctrace::cli {

Command view_command() {
  return {.name = "view",
          .summary = "Explore a trace in a browser",
          .operand = {"DIR", "The trace's folder"},
          .options = {},
          .examples = {"hpctrace view hpctrace-trace"},
          .run = [](const Arguments&) -> int { throw Error("this build cannot view."); }};
}

}  // namespace hpctrace::cli
