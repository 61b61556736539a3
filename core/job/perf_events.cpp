#include "core/job/perf_events.hpp"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

std::vector<Counter> generic_counters() {
  constexpr std::uint32_t hardware = PERF_TYPE_HARDWARE;
  constexpr std::uint32_t software = PERF_TYPE_SOFTWARE;
  std::vector<Counter> all{{"cycles", hardware, PERF_COUNT_HW_CPU_CYCLES},
                           {"instructions", hardware, PERF_COUNT_HW_INSTRUCTIONS},
                           {"cache-references", hardware, PERF_COUNT_HW_CACHE_REFERENCES},
                           {"cache-misses", hardware, PERF_COUNT_HW_CACHE_MISSES},
                           {"branches", hardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
                           {"branch-misses", hardware, PERF_COUNT_HW_BRANCH_MISSES},
                           {"bus-cycles", hardware, PERF_COUNT_HW_BUS_CYCLES},
                           {"ref-cycles", hardware, PERF_COUNT_HW_REF_CPU_CYCLES},
                           {"stalled-cycles-frontend", hardware, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
                           {"stalled-cycles-backend", hardware, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
                           {"page-faults", software, PERF_COUNT_SW_PAGE_FAULTS},
                           {"minor-faults", software, PERF_COUNT_SW_PAGE_FAULTS_MIN},
                           {"major-faults", software, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
                           {"context-switches", software, PERF_COUNT_SW_CONTEXT_SWITCHES},
                           {"cpu-migrations", software, PERF_COUNT_SW_CPU_MIGRATIONS},
                           {"alignment-faults", software, PERF_COUNT_SW_ALIGNMENT_FAULTS},
                           {"emulation-faults", software, PERF_COUNT_SW_EMULATION_FAULTS},
                           {"task-clock", software, PERF_COUNT_SW_TASK_CLOCK},
                           {"cpu-clock", software, PERF_COUNT_SW_CPU_CLOCK}};
  // In the order of the kernel's numbers.
  constexpr std::array caches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array accesses{"-loads",        "-load-misses", "-stores",
                                "-store-misses", "-prefetches",  "-prefetch-misses"};
  for (std::size_t cache = 0; cache < caches.size(); ++cache) {
    for (std::size_t access = 0; access < accesses.size(); ++access) {
      all.push_back({std::string(caches.at(cache)) + accesses.at(access), PERF_TYPE_HW_CACHE,
                     cache | access / 2 << 8 | access % 2 << 16});
    }
  }
  return all;
}

Counter find_counter(std::string_view name) {
  constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"cpu-cycles", "cycles"},
      {"branch-instructions", "branches"},
      {"faults", "page-faults"},
      {"cs", "context-switches"},
      {"migrations", "cpu-migrations"},
  });
  std::string wanted = lower_case(name);
  for (const auto& [alias, meaning] : aliases) {
    if (wanted == alias) wanted = meaning;
  }
  std::vector<std::string> names;
  for (Counter& counter : generic_counters()) {
    if (lower_case(counter.name) == wanted) return std::move(counter);
    names.push_back(counter.name);
  }
  Counter raw{wanted, PERF_TYPE_RAW};
  const char* const end = wanted.data() + wanted.size();
  if (wanted.starts_with('r')) {
    const auto [stop, error] = std::from_chars(wanted.data() + 1, end, raw.config, 16);
    if (error == std::errc{} && stop == end) return raw;
  }
  throw Error("There is no counter '" + printable(name) + "'." + suggestion(name, names) +
              " 'hpctrace doctor' lists this machine's; give any other by its code, such as r01c2.");
}

int open_perf_event(perf_event_attr& attributes) noexcept {
  attributes.size = PERF_ATTR_SIZE_VER0;
  attributes.exclude_hv = 1;
  return static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

bool is_available(const Counter& counter) { return !counter.needs_perf() || Descriptor(counter.open()); }

}  // namespace

std::chrono::nanoseconds kernel_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return std::clamp<std::chrono::nanoseconds>(std::chrono::nanoseconds(resolution.tv_nsec),
                                              std::chrono::milliseconds(1), std::chrono::milliseconds(10));
}

// No file that is sure to be there tells of CONFIG_POSIX_CPU_TIMERS_TASK_WORK, which these versions turned on.
bool cpu_timers_spare_system_calls() {
#if defined(__x86_64__)
  constexpr std::pair first{5L, 9L};
#else
  constexpr std::pair first{5L, 16L};
#endif
  utsname system{};
  uname(&system);
  char* dot = nullptr;
  const long major = std::strtol(system.release, &dot, 10);
  return std::pair(major, *dot == '.' ? std::strtol(dot + 1, nullptr, 10) : 0) >= first;
}

int open_task_clock(std::chrono::nanoseconds period) noexcept {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = static_cast<std::uint64_t>(period.count());
  attributes.exclude_kernel = 1;
  attributes.disabled = 1;  // Until the caller says how often.
  return open_perf_event(attributes);
}

Counter Counter::named(std::string_view name) {
  Counter counter = find_counter(name);
  if (is_available(counter)) return counter;
  const int reason = errno;
  throw Error("The counter '" + counter.name + "' cannot be had: " + perf_failure(reason));
}

bool Counter::needs_perf() const noexcept {
  return type != PERF_TYPE_SOFTWARE ||
         (config != PERF_COUNT_SW_PAGE_FAULTS && config != PERF_COUNT_SW_PAGE_FAULTS_MIN &&
          config != PERF_COUNT_SW_PAGE_FAULTS_MAJ && config != PERF_COUNT_SW_CONTEXT_SWITCHES);
}

int Counter::open() const noexcept {
  perf_event_attr attributes{};
  attributes.type = type;
  attributes.config = config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  // Migrations happen in the kernel, so without it their count would stay 0.
  attributes.exclude_kernel = type != PERF_TYPE_SOFTWARE || config != PERF_COUNT_SW_CPU_MIGRATIONS ? 1 : 0;
  return open_perf_event(attributes);
}

std::vector<std::string> available_counters() {
  std::vector<std::string> names;
  for (const Counter& counter : generic_counters()) {
    if (is_available(counter)) names.push_back(counter.name);
  }
  return names;
}

std::string perf_failure(int code) {
  if (code == ENOENT || code == EOPNOTSUPP || code == ENODEV || code == EINVAL)
    return "this machine lacks it. 'hpctrace doctor' lists those that it has.";
  if (code != EACCES && code != EPERM && code != ENOSYS) return describe_errno(code) + ".";
  return "perf_event_open is not allowed here. That takes a lower kernel.perf_event_paranoid, or in a container "
         "CAP_PERFMON.";
}

}  // namespace hpctrace
