#include "cli/commands.hpp"
#include "core/support/file.hpp"

namespace hpctrace::cli {

Command compare_command() {
  return {.name = "compare",
          .summary = "Say what changed between runs",
          .operand = {"DIR", "The trace's folder"},
          .options = {},
          .examples = {"hpctrace compare hpctrace-trace"},
          .run = [](const Arguments&) -> int { throw Error("this build cannot compare."); }};
}

}  // namespace hpctrace::cli
