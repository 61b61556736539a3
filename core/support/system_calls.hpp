// What glibc 2.28 lacks. These need only libc, and are safe between fork and exec.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace hpctrace {

// From Linux 5.1 on, new calls have the same numbers on every architecture.
inline constexpr long sys_pidfd_open = 434;
inline constexpr long sys_close_range = 436;

inline pid_t thread_id() noexcept { return static_cast<pid_t>(syscall(SYS_gettid)); }

inline void close_from(int first) noexcept {
  if (syscall(sys_close_range, first, ~0U, 0) == 0) return;
  for (long descriptor = first, limit = sysconf(_SC_OPEN_MAX); descriptor < limit; ++descriptor)
    syscall(SYS_close, descriptor);
}

}  // namespace hpctrace
