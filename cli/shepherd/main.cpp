// hpctrace-shepherd PROGRAM_PID GATE: what Slurm takes for the task; see core/job/shepherd.hpp. It ends as its program
// did, and the node's last one only once the collector has stored all.
// hpctrace-shepherd DIR: has this node store what a killed step left of that trace in shared memory.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "cli/launch/signals.hpp"
#include "core/job/collector_start.hpp"
#include "core/job/job_end.hpp"
#include "core/job/salvage.hpp"
#include "core/job/shepherd.hpp"
#include "core/support/process.hpp"
#include "core/support/system_calls.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

// The others of this step on this node whose names begin so.
std::vector<pid_t> in_this_step(const char* name) {
  const Environment own = Environment::current();
  std::vector<pid_t> found = processes_named(name);
  std::erase_if(found, [&](pid_t pid) {
    Environment theirs = Environment::of(pid);
    // A process has none for a moment while it replaces its program.
    const bool is_readable = access(("/proc/" + std::to_string(pid) + "/environ").c_str(), R_OK) == 0;
    for (int tries = 0; tries < 50 && is_readable && theirs.entries().empty() && ProcessState(pid).is_alive();
         ++tries) {
      usleep(2000);
      theirs = Environment::of(pid);
    }
    const auto differs = [&](const char* variable) { return theirs.get(variable) != own.get(variable); };
    return pid == getpid() || differs("SLURM_JOB_ID") || differs("SLURM_STEP_ID") || differs("SLURMD_NODENAME");
  });
  return found;
}

// Whether Slurm will kill all that is left when we end.
bool is_last_task() {
  // One that has not yet started its program has no such variable.
  const auto is_task = [](pid_t pid) {
    return Environment::of(pid).get("SLURM_TASK_PID").value_or(std::to_string(pid)) == std::to_string(pid);
  };
  return is_task(getpid()) && std::ranges::none_of(children_of(getppid()), [&](pid_t sibling) {
           return is_task(sibling) && !ProcessState(sibling).is_named(shepherd_at_end);
         });
}

// A collector that is done may turn into the command that finishes the trace.
bool is_helper(pid_t pid) {
  const std::vector<std::string> words = command_line_of(pid);
  return words.empty() || !drained_by(pid).empty() ||
         (words.size() > 2 && words[1] == "finish" && words[2] == "--alone");
}

// False if it is not for us to wait for this helper.
bool see_out(pid_t helper, bool is_last_shepherd, bool has_failed) {
  std::optional<ShmFolder> shm;
  try {
    shm = ShmFolder::attach(drained_by(helper));
  } catch (const Error&) {
    return is_last_shepherd;  // All is stored.
  }
  // A failure can bring SIGKILL on the whole step at any moment. The node's first shepherd to see one stores the rings.
  if (has_failed && (is_last_shepherd || shm->is_new_warning("a task has failed"))) store_rings(*shm);
  // Slurm must learn at once of a task's end while other ranks run: they may be waiting for it in vain.
  if (!is_last_shepherd) return false;
  if (is_last_task()) retire_processes(*shm);
  return !has_running_process(*shm) && await_collector(*shm, Patience::limited);
}

void outlast_helpers(bool has_failed) {
  prctl(PR_SET_NAME, shepherd_at_end);
  const bool is_last_shepherd = in_this_step(shepherd_of_program).empty();
  if (!is_last_shepherd && !has_failed) return;
  for (const pid_t helper : in_this_step("hpctrace")) {
    if (ProcessState(helper).is_named(shepherd_at_end) || !is_helper(helper)) continue;
    if (!see_out(helper, is_last_shepherd, has_failed)) continue;
    for (ProcessState state(helper); state.is_alive() && !state.is_stopped(); state = ProcessState(helper))
      usleep(2000);
  }
}

// The program has dumped its own core.
void die_by(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_DUMPABLE, 0);
  static_cast<void>(std::signal(signal, SIG_DFL));
  sigset_t others{};
  sigfillset(&others);
  sigdelset(&others, signal);
  sigprocmask(SIG_SETMASK, &others, nullptr);
  kill(getpid(), signal);
}

int shepherd(pid_t program, int gate) {
  prctl(PR_SET_NAME, shepherd_of_program);
  // Whoever is at the other end of a descriptor, as the PMI server is, must see the program close it.
  dup2(gate, STDOUT_FILENO);
  close(STDIN_FILENO);
  close_from(gate == STDERR_FILENO ? gate : STDERR_FILENO + 1);
  const siginfo_t end = launch::follow(program, Descriptor(STDOUT_FILENO));
  try {
    outlast_helpers(end.si_status != 0);
  } catch (const std::exception& error) {
    say(error.what());
  }
  waitpid(program, nullptr, 0);  // Only now: the collector reads how it ended.
  if (end.si_code != CLD_EXITED) die_by(end.si_status);
  return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

int rescue(const TraceFolder& folder) {
  const std::string host = host_name();
  for (int number = 1; fs::exists(folder.node(NodeFolder::name_for(host, number)).path()); ++number) {
    const auto shm = folder.node(NodeFolder::name_for(host, number)).shm();
    if (!shm || has_running_process(*shm)) continue;
    expect_no_more_ranks(*shm);
    if (!ensure_collector(*shm, Installation::of_helper(), Environment::current())) store_rings(*shm);
    await_collector(*shm, Patience::limited);
  }
  return 0;
}

}  // namespace
}  // namespace hpctrace

int main(int argc, char** argv) {
  using namespace hpctrace;
  try {
    const auto program = argc == 3 ? parse_number<pid_t>(argv[1]) : std::nullopt;
    const auto gate = argc == 3 ? parse_number<int>(argv[2]) : std::nullopt;
    if (program && gate && ProcessState(*program).parent() == getpid()) return shepherd(*program, *gate);
    if (argc == 2 && argv[1][0] == '/') return rescue(TraceFolder(argv[1]));
    say("hpctrace-shepherd is started by the library. See 'hpctrace --help'.");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return error_status;
}
