#include "core/direct/process_guards.hpp"

#include <lttng/ust-fork.h>
#include <pthread.h>
#include <unistd.h>

#include "core/recorder/loaded_module.hpp"
#include "core/support/system_calls.hpp"

// Exported for liblttng-ust-fd. It refuses lttng-ust's own descriptors as if they were not open.
extern "C" int lttng_ust_safe_close_fd(int fd, int (*close_function)(int));

namespace hpctrace {
namespace {

thread_local sigset_t mask_before_fork;

int guarded_close(int fd) { return lttng_ust_safe_close_fd(fd, close); }

int guarded_close_range(unsigned first, unsigned last, int flags) {
  if (flags != 0 || first > last) return static_cast<int>(syscall(sys_close_range, first, last, flags));
  // No allocation: this often runs between fork and exec.
  const auto limit = static_cast<unsigned>(sysconf(_SC_OPEN_MAX));
  for (unsigned fd = first; fd <= last && fd < limit; ++fd) guarded_close(static_cast<int>(fd));
  return 0;
}

void guarded_closefrom(int first) { guarded_close_range(static_cast<unsigned>(std::max(first, 0)), ~0U, 0); }

}  // namespace

void guard_against_fork() {
  if (is_loaded("liblttng-ust-fork")) return;
  pthread_atfork([] { lttng_ust_before_fork(&mask_before_fork); },
                 [] { lttng_ust_after_fork_parent(&mask_before_fork); },
                 [] { lttng_ust_after_fork_child(&mask_before_fork); });
}

void guard_descriptors() {
  if (is_loaded("liblttng-ust-fd")) return;
  for (const LoadedModule& module : loaded_modules()) {
    const std::string_view file = module.file_name();
    if (file.starts_with("liblttng-ust") || file.starts_with("libhpctrace") || file.starts_with("libc.so")) continue;
    module.redirect_imports([](std::string_view name) -> void* {
      if (name == "close") return reinterpret_cast<void*>(guarded_close);
      if (name == "closefrom") return reinterpret_cast<void*>(guarded_closefrom);
      if (name == "close_range") return reinterpret_cast<void*>(guarded_close_range);
      return nullptr;
    });
  }
}

}  // namespace hpctrace
