#include "cli/launch/foreground.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/launch/open_mpi.hpp"
#include "cli/launch/signals.hpp"
#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {
namespace {

std::optional<sighandler_t> on_file_size_limit;

// Drops those that came meanwhile: the signal that ended the job must not also end finishing.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigfillset(&all_);
    pthread_sigmask(SIG_SETMASK, &all_, &original_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() {
    const timespec at_once{};
    while (sigtimedwait(&all_, nullptr, &at_once) > 0) {
    }
    restore();
  }

  void restore() const { pthread_sigmask(SIG_SETMASK, &original_, nullptr); }

 private:
  sigset_t all_{};
  sigset_t original_{};
};

}  // namespace

void survive_file_size_limit() { on_file_size_limit = std::signal(SIGXFSZ, SIG_IGN); }

void preload(const fs::path& library, Environment& environment) {
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  const bool has_space = library.native().find(' ') != std::string::npos;
  if (has_space) environment.prepend("LD_LIBRARY_PATH", library.parent_path());
  environment.prepend("LD_PRELOAD", has_space ? library.filename() : library);
}

int replace_process(std::vector<std::string> command, Environment environment) {
  forward_variables(command, environment);
  if (on_file_size_limit) static_cast<void>(std::signal(SIGXFSZ, *on_file_size_limit));
  execvpe(command.front().c_str(), exec_array(command).data(), exec_array(environment.entries()).data());
  const int reason = errno;
  say("cannot run " + command.front() + ": " + describe_errno(reason) + ".");
  return reason == ENOENT ? 127 : 126;
}

int run_in_foreground(const std::vector<std::string>& command, const Environment& environment) {
  const BlockedSignals blocked;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_on("start", command.front());
  const Descriptor waiting_end(ends[0]);
  Descriptor gate(ends[1]);
  Child child([&] {
    gate = {};
    static_cast<void>(TEMP_FAILURE_RETRY(read(waiting_end.get(), ends.data(), 1)));
    blocked.restore();
    return replace_process(command, environment);
  });
  follow(child.pid(), std::move(gate));
  return child.wait();
}

}  // namespace hpctrace::launch
