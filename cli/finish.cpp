#include "trace/finish/finish.hpp"

#include <csignal>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "cli/together.hpp"
#include "core/job/settings.hpp"

namespace hpctrace::cli {
namespace {

void finish(const Arguments& arguments, trace::Workers& processes) {
  if (processes.is_root()) check_job_is_over(TraceFolder(arguments.operands.front()));
  const TraceFolder folder(processes.size() == 1
                               ? arguments.operands.front()
                               : processes.broadcast(fs::absolute(arguments.operands.front()).string()));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const bool keep_raw = arguments.is_on("keep-raw", Settings::from(Environment::current()).keep_raw);
  if (!finish_and_summarise(folder, keep_raw, processes)) {
    throw Error(folder.path().string() + " holds no events: its job ended before any were stored. Run it again.");
  }
}

}  // namespace

Command finish_command() {
  return {.name = "finish",
          .summary = "Recover and finish the trace of a job that was killed",
          .operand = {"DIR", "The trace's folder"},
          .options = {{"keep-raw", "", "Keep DIR/raw, the packets as LTTng stored them"}, alone_option()},
          .examples = {"hpctrace finish hpctrace-trace", "mpiexec -n 16 hpctrace finish hpctrace-trace"},
          .run = together<finish>};
}

}  // namespace hpctrace::cli
