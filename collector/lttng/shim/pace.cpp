// Takes the needless waiting out of our own LTTng daemons, into which this is preloaded.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

namespace {

constexpr useconds_t longest_poll = 2000;
constexpr off64_t writing_lag = off64_t{128} << 20;
constexpr off64_t waiting_lag = writing_lag + (off64_t{64} << 20);

const auto next_sync = reinterpret_cast<decltype(&sync_file_range)>(dlsym(RTLD_NEXT, "sync_file_range"));
const auto next_advise = reinterpret_cast<decltype(&posix_fadvise)>(dlsym(RTLD_NEXT, "posix_fadvise"));
const auto next_sleep = reinterpret_cast<decltype(&usleep)>(dlsym(RTLD_NEXT, "usleep"));

// On a shared file system, other nodes see only what has been sent.
bool is_local(int fd) {
  struct statfs system{};
  return fstatfs(fd, &system) == 0 && (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
                                       system.f_type == BTRFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

}  // namespace

#pragma GCC visibility push(default)

// The consumer sleeps only in loops that poll without limit, for its threads to start or its metadata to be written.
extern "C" int usleep(useconds_t useconds) {
  const bool is_consumer = std::string_view(program_invocation_short_name) == "lttng-consumerd";
  return next_sleep(is_consumer ? std::min(useconds, longest_poll) : useconds);
}

// The consumer sends each buffer to the disk at once, waits until the one before is there, and drops that from the page
// cache. A burst of events would so make threads wait for the disk. Here these steps trail far behind the writing.
extern "C" int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags) {
  const off64_t lag = (flags & SYNC_FILE_RANGE_WAIT_AFTER) != 0 ? waiting_lag : is_local(fd) ? writing_lag : 0;
  return offset < lag ? 0 : next_sync(fd, offset - lag, count, flags);
}

extern "C" int posix_fadvise(int fd, off_t offset, off_t len, int advise) noexcept {
  const off64_t lag = advise == POSIX_FADV_DONTNEED ? waiting_lag : 0;
  return offset < lag ? 0 : next_advise(fd, offset - lag, len, advise);
}

#pragma GCC visibility pop
