#include "collector/lttng/daemon.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "collector/lttng/common/user.hpp"
#include "collector/lttng/shim/privacy.hpp"
#include "core/job/collector_start.hpp"
#include "core/support/system_calls.hpp"

namespace hpctrace {
namespace {

// Starting takes time in proportion to the limit, as each daemon closes every possible descriptor.
void fit_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, 256 + 8 * static_cast<rlim_t>(get_nprocs_conf()));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

LttngDaemon::LttngDaemon(const Installation& installation, fs::path home, fs::path output, BufferPlan buffers,
                         const std::optional<std::string>& relay_url)
    : home_(std::move(home)), output_(std::move(output)), log_(memfd_create("lttng-log", MFD_CLOEXEC)) {
  const auto program = find_program("lttng-sessiond");
  if (!program) throw Error("lttng-sessiond is not in PATH (install lttng-tools)");
  for (const fs::path& folder : {home_, output_}) create_lttng_folder(folder);
  const Environment inherited = Environment::current();
  for (const std::string& entry : inherited.entries()) {
    if (entry.starts_with("LTTNG_")) unsetenv(entry.substr(0, entry.find('=')).c_str());
  }
  // The working folder is the one handle that LTTng's workers do not close.
  fs::current_path(output_);
  home_handle_ = open_file(home_, O_PATH);
  setenv("LTTNG_HOME", path_of(home_handle_).c_str(), 1);
  setenv(private_lttng_variable, "1", 1);

  start_guard();
  daemon_.emplace([&] {
    const Descriptor privacy = open_file(installation.part("libhpctrace-lttng-privacy.so"), O_RDONLY);
    setenv("LD_PRELOAD", path_of(privacy).c_str(), 1);
    prepare_child();
    fit_descriptor_limit();
    return execl(program->c_str(), "lttng-sessiond", "--no-kernel", nullptr);
  });
  setpgid(daemon_->pid(), guard_->pid());
  ask([&] { start_packet_session(relay_url.value_or("/proc/self/cwd").c_str(), buffers); });
}

void LttngDaemon::ask(const std::function<void()>& request) {
  set_up_.emplace([&] {
    prepare_child();
    request();
    return 0;
  });
}

void LttngDaemon::start_guard() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_on("create", "a pipe");
  const Descriptor reading_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  guard_.emplace([&] {
    if (setpgid(0, 0) != 0) return 1;
    dup2(reading_end.get(), STDIN_FILENO);
    close_from(STDERR_FILENO);
    return execl("/bin/sh", "sh", "-c", "read line; kill -KILL -$$", nullptr);
  });
  setpgid(guard_->pid(), guard_->pid());
}

void LttngDaemon::prepare_child() const {
  if (setpgid(0, guard_->pid()) != 0) fail_on("join", "the daemons' process group");
  close(lifeline_.get());
  dup2(log_.get(), STDERR_FILENO);
  close(collector_lock_descriptor);
  become_lttng_user();
}

LttngDaemon::~LttngDaemon() {
  set_up_.reset();
  // The group holds the daemon, its workers and its consumer, and nothing else. They come to us to be reaped.
  const pid_t group = guard_->pid();
  kill(-group, SIGKILL);
  guard_->wait();
  daemon_->wait();
  while (waitpid(-group, nullptr, 0) > 0) {
  }
  std::error_code ignored;
  fs::remove_all(home_, ignored);
  fs::current_path("/", ignored);
}

bool LttngDaemon::is_ready() {
  if (!is_running()) throw Error("lttng-sessiond could not start" + last_words(log_));
  const auto status = set_up_->poll();
  if (status.value_or(0) != 0) throw Error("its session could not be set up" + last_words(log_));
  return status.has_value();
}

}  // namespace hpctrace
