#include "core/job/collector_start.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr std::uint32_t max_collectors = 8;

// Runs a helper as a grandchild, by way of a child that shares our memory and raises no SIGCHLD. So the program's
// fork handlers do not run, its memory is not copied, and its own wait() sees nothing.
class HiddenLaunch {
 public:
  HiddenLaunch(const std::vector<std::string>& command, Environment environment, int descriptor_to_pass)
      : command_(command), environment_(std::move(environment)), passed_(descriptor_to_pass) {
    environment_.unset("LD_PRELOAD");
  }

  // Returns the helper's exit status if `waits`; else 0 once it is running.
  int run(bool waits) {
    waits_ = waits;
    arguments_ = exec_array(command_);
    variables_ = exec_array(environment_.entries());
    sigset_t all{};
    sigset_t program_mask{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &program_mask);
    const pid_t child = clone(in_child, stacks_.data() + stack_size, CLONE_VM | CLONE_VFORK, this);
    pthread_sigmask(SIG_SETMASK, &program_mask, nullptr);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, static_cast<int>(__WCLONE))) < 0) return 127;
    return WIFEXITED(status) && !exec_failed_ ? WEXITSTATUS(status) : 127;
  }

 private:
  static constexpr std::size_t stack_size = std::size_t{64} << 10;

  static int in_child(void* self) {
    auto& launch = *static_cast<HiddenLaunch*>(self);
    setsid();  // Launchers kill whole process groups.
    static_cast<void>(signal(SIGCHLD, SIG_DFL));
    const pid_t helper =
        clone(in_grandchild, launch.stacks_.data() + 2 * stack_size, CLONE_VM | CLONE_VFORK | SIGCHLD, self);
    int status = 0;
    if (helper < 0 || (launch.waits_ && waitpid(helper, &status, 0) < 0)) return 127;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 127;
  }

  // The helper keeps stderr: for its messages, and because mpiexec waits for whoever holds it.
  static int in_grandchild(void* self) {
    auto& launch = *static_cast<HiddenLaunch*>(self);
    dup2(launch.passed_, collector_lock_descriptor);
    fcntl(collector_lock_descriptor, F_SETFD, 0);
    const int nowhere = open("/dev/null", O_RDWR);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    closefrom(collector_lock_descriptor + 1);
    execve(launch.arguments_[0], launch.arguments_.data(), launch.variables_.data());
    launch.exec_failed_ = true;
    return 127;
  }

  std::vector<std::string> command_;
  Environment environment_;
  int passed_;
  bool waits_ = false;
  bool exec_failed_ = false;
  std::vector<char*> arguments_;
  std::vector<char*> variables_;
  std::vector<char> stacks_ = std::vector<char>(2 * stack_size);
};

}  // namespace

bool ensure_collector(const ShmFolder& shm, const Installation& installation, const Environment& environment) {
  const Descriptor claim = try_open(shm.collector_lock(), O_RDONLY | O_CREAT, 0600);
  if (!claim) return false;
  if (!try_lock(claim)) return true;
  if (shm.control().collectors_started >= max_collectors) return false;
  ++shm.control().collectors_started;
  return HiddenLaunch({installation.collector(), "collect", shm.path()}, environment, claim.get()).run(false) == 0;
}

bool user_session_wants_events(const Installation& installation, const Environment& environment) {
  // Asking takes a process, so first see whether there is a daemon to ask.
  const fs::path home = environment.get("LTTNG_HOME").value_or(environment.get("HOME").value_or("/tmp"));
  const auto reachable = [](const fs::path& folder) {
    return access((folder / "client-lttng-sessiond").c_str(), W_OK) == 0;
  };
  if (!reachable("/var/run/lttng") && !reachable(home / ".lttng")) return false;
  return HiddenLaunch({installation.collector(), "find-session"}, environment, -1).run(true) == 0;
}

}  // namespace hpctrace
