#include "core/job/collector_start.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/job/hidden_child.hpp"
#include "core/support/child.hpp"
#include "core/support/standard_error.hpp"
#include "core/support/system_calls.hpp"

namespace hpctrace {
namespace {

constexpr std::uint32_t max_collectors = 8;

// In the child, which shares our memory. The helper keeps stderr: for its messages, and because mpiexec waits for
// whoever holds it.
void prepare_helper(int passed, bool keeps_stderr) {
  dup2(passed, collector_lock_descriptor);
  fcntl(collector_lock_descriptor, F_SETFD, 0);
  close_from(collector_lock_descriptor + 1);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int standard = 0; standard <= (keeps_stderr ? STDOUT_FILENO : STDERR_FILENO); ++standard)
    dup2(nowhere, standard);
  close_from(collector_lock_descriptor + 1);
  // The program's limits suit the program. A huge stack for each thread may not fit the address space.
  for (const auto& [resource, wanted] : {std::pair(RLIMIT_STACK, 8U << 20), std::pair(RLIMIT_NOFILE, 16'384U)}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min<rlim_t>(wanted, limit.rlim_max);
    setrlimit(resource, &limit);
  }
}

// Runs one of our programs through `start`, one of the ways of hidden_child.hpp.
int launch(int (*start)(const std::function<void()>&), const std::vector<std::string>& command, Environment environment,
           int descriptor_to_pass) {
  if (access(command.front().c_str(), X_OK) != 0) return -1;
  environment.unset("LD_PRELOAD");
  const std::vector<char*> arguments = exec_array(command);
  const std::vector<char*> variables = exec_array(environment.entries());
  const bool keeps_stderr = has_own_standard_error() && fcntl(STDERR_FILENO, F_GETFD) >= 0;
  return start([&] {
    prepare_helper(descriptor_to_pass, keeps_stderr);
    execve(arguments.front(), arguments.data(), variables.data());
  });
}

}  // namespace

bool ensure_collector(const ShmFolder& shm, const Installation& installation, const Environment& environment) {
  // Without a free descriptor, or while the folder is gone, there is no sign that it has died.
  const Descriptor claim = try_open(shm.collector_lock(), O_RDONLY);
  if (!claim) return shm.control().collectors_started > 0;
  if (!try_lock(claim)) return true;
  if (shm.control().collectors_started >= max_collectors) return false;
  ++shm.control().collectors_started;
  return launch(start_hidden_program, {installation.collector(), "collect", shm.path()}, environment, claim.get()) == 0;
}

bool user_session_wants_events(const Installation& installation, const Environment& environment) {
  // Asking takes a process, so first see whether there is a daemon to ask.
  const fs::path home = environment.get("LTTNG_HOME").value_or(environment.get("HOME").value_or("/tmp"));
  const auto reachable = [](const fs::path& folder) {
    return access((folder / "client-lttng-sessiond").c_str(), W_OK) == 0;
  };
  if (!reachable("/var/run/lttng") && !reachable(home / ".lttng")) return false;
  return launch(run_hidden_program, {installation.collector(), "find-session"}, environment, -1) == 0;
}

}  // namespace hpctrace
