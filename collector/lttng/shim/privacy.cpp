#include "collector/lttng/shim/privacy.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool is_private() { return std::getenv(hpctrace::private_lttng_variable) != nullptr; }

// Found at load time: lttng-ust's threads call these while dlopen holds the lock that dlsym needs.
const auto next_shm_open = reinterpret_cast<decltype(&shm_open)>(dlsym(RTLD_NEXT, "shm_open"));
const auto next_shm_unlink = reinterpret_cast<decltype(&shm_unlink)>(dlsym(RTLD_NEXT, "shm_unlink"));
const auto next_connect = reinterpret_cast<decltype(&connect)>(dlsym(RTLD_NEXT, "connect"));

std::array<char, PATH_MAX> in_home(const char* name) {
  std::array<char, PATH_MAX> path{};
  static_cast<void>(std::snprintf(path.data(), path.size(), "%s/%s", std::getenv("LTTNG_HOME"), name));
  return path;
}

}  // namespace

#pragma GCC visibility push(default)

// LTTng's wake-up pages would outlive the run, and would wake the user's own programs. This also puts its buffers
// where HPCTRACE_SHM_DIR says.
extern "C" int shm_open(const char* name, int oflag, mode_t mode) {
  if (!is_private()) return next_shm_open(name, oflag, mode);
  return open(in_home(name).data(), oflag | O_CLOEXEC | O_NOFOLLOW, mode);
}

extern "C" int shm_unlink(const char* name) {
  return is_private() ? std::remove(in_home(name).data()) : next_shm_unlink(name);
}

// Root and members of the group `tracing` would be sent to the machine's daemon.
extern "C" int connect(int fd, const sockaddr* addr, socklen_t len) {
  if (is_private() && addr->sa_family == AF_UNIX &&
      std::strstr(reinterpret_cast<const sockaddr_un*>(addr)->sun_path, "/run/lttng/") != nullptr) {
    errno = ENOENT;
    return -1;
  }
  return next_connect(fd, addr, len);
}

#pragma GCC visibility pop
