#include "cli/launch/foreground.hpp"

#include <unistd.h>

#include <csignal>

#include "cli/launch/open_mpi.hpp"
#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {

void preload(const fs::path& library, Environment& environment) {
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  const bool has_space = library.native().find(' ') != std::string::npos;
  if (has_space) environment.prepend("LD_LIBRARY_PATH", library.parent_path());
  environment.prepend("LD_PRELOAD", has_space ? library.filename() : library);
}

int replace_process(std::vector<std::string> command, Environment environment) {
  forward_variables(command, environment);
  execvpe(command.front().c_str(), exec_array(command).data(), exec_array(environment.entries()).data());
  const int reason = errno;
  say("cannot run " + command.front() + ": " + describe_errno(reason) + ".");
  return reason == ENOENT ? 127 : 126;
}

int run_in_foreground(const std::vector<std::string>& command, const Environment& environment) {
  sigset_t watched{};
  sigset_t original{};
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &original);
  const auto on_child_exit = std::signal(SIGCHLD, SIG_DFL);
  Child child([&] {
    static_cast<void>(std::signal(SIGCHLD, on_child_exit));
    sigprocmask(SIG_SETMASK, &original, nullptr);
    return replace_process(command, environment);
  });
  while (!child.poll()) {
    siginfo_t received{};
    const int signal = sigwaitinfo(&watched, &received);
    // The terminal's signals reach the command by themselves.
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) kill(child.pid(), signal);
  }
  // The signal that ended the job must not also end finishing.
  const timespec at_once{};
  while (sigtimedwait(&watched, nullptr, &at_once) > 0) {
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  return child.wait();
}

}  // namespace hpctrace::launch
