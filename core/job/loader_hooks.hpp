// How libhpctrace.so tells the parts that it has loaded of what only it sees. It needs only libc.
#pragma once

#include <atomic>
#include <cstddef>

namespace hpctrace {

// It exports these as `hpctrace_loader_hooks`.
struct LoaderHooks {
  // On a new thread, before its own code.
  std::atomic<void (*)()> on_thread_start;
  // On the thread that has made it.
  std::atomic<void (*)()> on_thread_made;
  // Under the dynamic linker's lock, before their constructors. They are the last in the order of loading.
  std::atomic<void (*)(std::size_t first)> on_new_modules;
};

template <class... Arguments>
void call_hook(const std::atomic<void (*)(Arguments...)>& hook, Arguments... arguments) {
  if (const auto function = hook.load(std::memory_order_acquire)) function(arguments...);
}

}  // namespace hpctrace
