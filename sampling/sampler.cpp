// The life of the sampler in one process. docs/sampling.md says what it records, and why in this way.
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include "core/recorder/control.hpp"
#include "core/recorder/loaded_module.hpp"
#include "core/stacks/samples.hpp"
#include "sampling/blocking_calls.hpp"
#include "sampling/threads.hpp"

namespace hpctrace::sampling {
namespace {

using namespace std::chrono_literals;

// These run handlers in ways of their own, and samples would only show their work.
const char* other_supervisor() {
  const auto has = [](const char* symbol) { return dlsym(RTLD_DEFAULT, symbol) != nullptr; };
  const char* const name = is_loaded("vgpreload") ? "Valgrind"
                           : has("__tsan_init")   ? "ThreadSanitizer"
                           : has("__msan_init")   ? "MemorySanitizer"
                                                  : nullptr;
  dlerror();
  return name;
}

// A task clock's signal that cannot be queued becomes a SIGIO.
bool has_room_for_signals() {
  rlimit limit{};
  return getrlimit(RLIMIT_SIGPENDING, &limit) == 0 && limit.rlim_cur >= 4096;
}

// False if samples could only be had by changing the program, and the user has not asked for them.
bool choose_triggers(const Settings& settings, bool is_asked) {
  const nanoseconds tick = kernel_tick();
  plan.slows_down = !settings.sample_rate;
  plan.first_period = settings.sample_rate ? nanoseconds(static_cast<std::int64_t>(1e9 / *settings.sample_rate))
                                           : std::max<nanoseconds>(4ms, tick);
  const bool is_timer_safe = cpu_timers_spare_system_calls();
  if (is_timer_safe) plan.timer = tick;
  if (is_timer_safe && plan.first_period >= tick) return true;
  const bool has_room = has_room_for_signals();
  if (has_room && Descriptor(open_task_clock(1h))) {
    plan.uses_task_clock = true;
    return true;
  }
  const std::string reason = has_room ? perf_failure(errno) : "ulimit -i is too low. Raise it to 4096.";
  if (!is_timer_safe) {
    warn(is_asked ? "on this kernel, a sample can end a system call with EINTR, as " + reason
                  : "there are no samples, since on this kernel one could end a system call with EINTR, as " + reason +
                        " '--sample on' takes that risk.");
  }
  if (plan.first_period < tick) warn(fmt::format("there are only {} samples a second, as {}", 1s / tick, reason));
  plan.timer = tick;
  plan.first_period = std::max(plan.first_period, tick);
  return is_timer_safe || is_asked;
}

// The kernel counts in nanoseconds, and records in ticks. This is good to about one part in 5,000.
double measure_ticks_per_nanosecond(ClockSample first) {
  if (plan.clock != ClockKind::cycle_counter) return 1;
  ClockSample last = first;
  for (int tries = 0; tries < 10'000 && last.monotonic - first.monotonic < 200'000; ++tries)
    last = sample_clock(plan.clock);
  return static_cast<double>(last.ticks - first.ticks) /
         static_cast<double>(std::max<std::int64_t>(last.monotonic - first.monotonic, 1));
}

void finish_sampling() {
  if (current_sampler != nullptr) current_sampler->record_rest();
  if (shortfall.samples != 0) Definitions().add(missed, shortfall.samples);
  if (shortfall.had_small_stack) {
    warn(
        "a thread was not sampled while its alternate signal stack was too small. Give that sysconf(_SC_SIGSTKSZ) "
        "bytes.");
  }
  if (shortfall.had_no_trigger)
    warn(
        "a thread was not sampled, for want of a timer or memory. Raise ulimit -i or -v, or start under 4096 threads.");
  if (has_lacked_counters())
    warn("a thread lacks counters, for want of a descriptor or because the program closed it. Raise ulimit -n.");
}

// A constructor, because that runs under the dynamic linker's lock.
[[gnu::constructor]] void start_sampling() noexcept try {
  const Uninterrupted guard;
  if (!add_source(provider, "samples", {}) || !may_record_again() || !records_are_buffered()) return;
  const Settings& settings = recording_settings();
  const bool is_asked = settings.sampling == Sampling::on || !settings.counters.empty();
  if (settings.sampling == Sampling::off || (!is_asked && !is_selected("sample", "samples", "samples"))) return;
  if (const char* const supervisor = other_supervisor()) {
    (is_asked ? warn : explain)(fmt::format("there are no samples under {}.", supervisor));
    return;
  }
  plan.transport = &recording_transport();
  plan.clock = plan.transport->clock();
  plan.counters = settings.counters;
  const ClockSample first = sample_clock(plan.clock);
  if (!choose_triggers(settings, is_asked) || !add_source(provider, "samples", events) || !stacks::start()) return;
  wrap_blocking_calls();
  plan.ticks_per_nanosecond = measure_ticks_per_nanosecond(first);
  start_usage();
  recorder_hooks.on_process_end = finish_sampling;
  if (!sample_all_threads()) return warn("there are no samples: the kernel refuses their signal handler.");
  explain(fmt::format("samples: {} a second{}, by {}", 1s / plan.first_period, plan.slows_down ? " at first" : "",
                      plan.uses_task_clock ? "perf's task clock" : "a timer on each thread's CPU clock"));
} catch (const std::exception& error) {
  warn(fmt::format("there are no samples: {}", error.what()));
}

}  // namespace
}  // namespace hpctrace::sampling

// What libhpctrace.so looks for.
extern "C" [[gnu::visibility("default")]] const char hpctrace_sampler = 1;
