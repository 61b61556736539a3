#include "core/collector/lttng_daemon.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/collector/lttng_privacy.hpp"
#include "core/job/collector_start.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr uid_t nobody = 65534;

// Root's daemon ignores LTTNG_HOME and would be the machine's. A user namespace changes the name and keeps the
// rights to files.
bool enter_user_namespace() {
  const gid_t group = getegid();
  if (unshare(CLONE_NEWUSER) != 0) return false;
  const auto put = [](const char* file, const std::string& text) { return write_all(try_open(file, O_WRONLY), text); };
  return put("/proc/self/uid_map", fmt::format("{} 0 1", nobody)) && put("/proc/self/setgroups", "deny") &&
         put("/proc/self/gid_map", fmt::format("{} {} 1", nobody, group));
}

bool has_user_namespaces() {
  static const bool works = Child([] { return enter_user_namespace() ? 0 : 1; }).wait() == 0;
  return works;
}

bool must_become_nobody() { return getuid() == 0 && !has_user_namespaces(); }

// Starting takes time in proportion to the limit, as each daemon closes every possible descriptor.
void fit_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, 256 + 8 * static_cast<rlim_t>(get_nprocs_conf()));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A path that is short, has no odd characters, and passes through no folder that `nobody` may not enter.
std::string path_of(const Descriptor& inherited) {
  fcntl(inherited.get(), F_SETFD, 0);
  return fmt::format("/proc/self/fd/{}", inherited.get());
}

}  // namespace

LttngDaemon::LttngDaemon(const Installation& installation, fs::path home, fs::path output, BufferPlan buffers)
    : home_(std::move(home)), output_(std::move(output)), log_(memfd_create("lttng-log", MFD_CLOEXEC)) {
  const auto program = find_program("lttng-sessiond");
  if (!program) throw Error("lttng-sessiond is not in PATH (install lttng-tools)");
  for (const fs::path& folder : {home_, output_}) {
    fs::create_directory(folder);
    if (must_become_nobody() && chown(folder.c_str(), nobody, nobody) != 0) fail_on("give away", folder);
  }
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
  set_up_.emplace([&] {
    prepare_child();
    start_packet_session("/proc/self/cwd", buffers);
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
    closefrom(STDERR_FILENO);
    return execl("/bin/sh", "sh", "-c", "read line; kill -KILL -$$", nullptr);
  });
  setpgid(guard_->pid(), guard_->pid());
}

void LttngDaemon::prepare_child() const {
  if (setpgid(0, guard_->pid()) != 0) fail_on("join", "the daemons' process group");
  close(lifeline_.get());
  dup2(log_.get(), STDERR_FILENO);
  close(collector_lock_descriptor);
  if (must_become_nobody()) {
    if (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0) fail_on("become", "user nobody");
    prctl(PR_SET_DUMPABLE, 1);
  } else if (getuid() == 0 && !enter_user_namespace()) {
    fail_on("enter", "a user namespace");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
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
  if (!is_running()) throw Error("lttng-sessiond could not start" + last_words());
  const auto status = set_up_->poll();
  if (status.value_or(0) != 0) throw Error("its session could not be set up" + last_words());
  return status.has_value();
}

std::string LttngDaemon::last_words() const {
  const Mapping log(log_, Mapping::Access::read);
  const auto lines = split(log.bytes(), "\n");
  return lines.empty() ? "" : " (" + printable(lines.back()) + ")";
}

}  // namespace hpctrace
