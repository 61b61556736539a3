// LTTng's consumer sends each buffer to the disk at once, waits until the one before is there, and drops that from the
// page cache. So a burst of events would make threads wait for the disk, and finishing would read it all back.
// In our daemons, these steps trail far behind the writing instead.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

namespace {

constexpr off64_t writing_lag = off64_t{128} << 20;
constexpr off64_t waiting_lag = writing_lag + (off64_t{64} << 20);

const auto next_sync = reinterpret_cast<decltype(&sync_file_range)>(dlsym(RTLD_NEXT, "sync_file_range"));
const auto next_advise = reinterpret_cast<decltype(&posix_fadvise)>(dlsym(RTLD_NEXT, "posix_fadvise"));

// On a shared file system, other nodes see only what has been sent.
bool is_local(int fd) {
  struct statfs system{};
  return fstatfs(fd, &system) == 0 && (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
                                       system.f_type == BTRFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags) {
  const off64_t lag = (flags & SYNC_FILE_RANGE_WAIT_AFTER) != 0 ? waiting_lag : is_local(fd) ? writing_lag : 0;
  return offset < lag ? 0 : next_sync(fd, offset - lag, count, flags);
}

extern "C" int posix_fadvise(int fd, off_t offset, off_t len, int advise) noexcept {
  const off64_t lag = advise == POSIX_FADV_DONTNEED ? waiting_lag : 0;
  return offset < lag ? 0 : next_advise(fd, offset - lag, len, advise);
}

#pragma GCC visibility pop
