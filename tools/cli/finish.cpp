#include "tools/finish/finish.hpp"

#include <csignal>

#include "core/job/roll_call.hpp"
#include "core/job/settings.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/summary.hpp"
#include "tools/finish/open_trace.hpp"

namespace hpctrace::cli {
namespace {

int finish(const Arguments& arguments) {
  const TraceFolder folder(arguments.operands.front());
  std::error_code ignored;
  if (!fs::exists(folder.owner(), ignored) && !fs::exists(folder.ctf() / "metadata", ignored)) {
    throw not_a_trace(folder.path());
  }
  wait_for_collector(folder);
  if (!call_other_nodes(folder).empty()) throw still_running(folder);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const bool keep_raw = arguments.has("keep-raw") || Settings::from(Environment::current()).keep_raw;
  if (!finish_and_summarise(folder, keep_raw)) {
    throw Error(folder.path().string() + " holds no events: its job ended before any were stored. Run it again.");
  }
  return 0;
}

}  // namespace

Command finish_command() {
  return {.name = "finish",
          .summary = "Recover and finish the trace of a job that was killed",
          .operand = {"DIR", "The trace's folder"},
          .options = {{"keep-raw", "", "Keep DIR/raw, the packets as LTTng stored them"}},
          .examples = {"hpctrace finish hpctrace-trace"},
          .run = finish};
}

}  // namespace hpctrace::cli
