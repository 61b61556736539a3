#include "collector/lttng/common/user.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr uid_t nobody = 65534;

// A user namespace changes the name and keeps the rights to files.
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

}  // namespace

void become_lttng_user() {
  if (must_become_nobody()) {
    if (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0) fail_on("become", "user nobody");
    prctl(PR_SET_DUMPABLE, 1);
  } else if (getuid() == 0 && !enter_user_namespace()) {
    fail_on("enter", "a user namespace");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void create_lttng_folder(const fs::path& folder) {
  fs::create_directory(folder);
  if (must_become_nobody() && chown(folder.c_str(), nobody, nobody) != 0) fail_on("give away", folder);
}

std::string path_of(const Descriptor& inherited) {
  fcntl(inherited.get(), F_SETFD, 0);
  return fmt::format("/proc/self/fd/{}", inherited.get());
}

std::string last_words(const Descriptor& log) {
  const Mapping text(log, Mapping::Access::read);
  const auto lines = split(text.bytes(), "\n");
  return lines.empty() ? "" : " (" + printable(lines.back()) + ")";
}

}  // namespace hpctrace
