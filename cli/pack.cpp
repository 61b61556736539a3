#include "cli/commands.hpp"
#include "core/support/file.hpp"

namespace hpctrace::cli {

Command pack_command() {
  return {.name = "pack",
          .summary = "Compress a trace without loss",
          .operand = {"DIR", "The trace's folder"},
          .options = {},
          .examples = {"hpctrace pack hpctrace-trace"},
          .run = [](const Arguments&) -> int { throw Error("this build cannot pack."); }};
}

}  // namespace hpctrace::cli
