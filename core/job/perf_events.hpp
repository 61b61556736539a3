// What the kernel offers for sampling and counting.
#pragma once

#include <linux/perf_event.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hpctrace {

inline constexpr int highest_sample_rate = 10'000;
inline constexpr std::size_t most_counters = 8;

// A timer on a thread's CPU clock fires no more often.
std::chrono::nanoseconds kernel_tick();
// Whether such a timer's signal waits until the thread leaves the kernel. Else it can make a system call fail with
// EINTR.
bool cpu_timers_spare_system_calls();

// Both give a descriptor for the calling thread, or -1 with the reason in errno. They are safe in a signal handler.
// This one overflows after each period of CPU time, unless the thread is then in the kernel.
int open_task_clock(std::chrono::nanoseconds period) noexcept;

struct Counter {
  std::string name;
  std::uint32_t type = 0;
  std::uint64_t config = 0;

  // By perf's name for it. Throws Error if there is none such, or if this machine lacks it.
  static Counter named(std::string_view name);

  // Those that getrusage also has need no permission.
  [[nodiscard]] bool needs_perf() const noexcept;
  // A read gives a CounterReading.
  [[nodiscard]] int open() const noexcept;
};

struct CounterReading {
  std::uint64_t value;
  std::uint64_t time_enabled;
  std::uint64_t time_running;  // Less where counters take turns.
};

// Of perf's generic counters, the names of those that this machine gives us.
std::vector<std::string> available_counters();
// Why perf_event_open failed with this errno, and the way out.
std::string perf_failure(int code);

}  // namespace hpctrace
