#include "sampling/usage.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <charconv>

#include "core/events/sampling.hpp"

namespace hpctrace::sampling {
namespace {

using namespace std::chrono_literals;

constinit std::atomic<std::uint64_t> own_read_bytes = 0;
constinit std::atomic<bool> lacked_counters = false;

// libc's functions are cancellation points, and other tools wrap them.
std::size_t read_unseen(long file, void* buffer, std::size_t size) {
  const auto count = static_cast<std::size_t>(std::max(syscall(SYS_read, file, buffer, size), 0L));
  own_read_bytes.fetch_add(count, std::memory_order_relaxed);
  return count;
}

// The first numbers in a file of /proc.
template <std::size_t count>
std::optional<std::array<std::uint64_t, count>> numbers_in_file(const char* path) {
  const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::array<char, 96> text{};
  const char* const end = text.data() + read_unseen(file, text.data(), text.size());
  syscall(SYS_close, file);
  std::array<std::uint64_t, count> numbers{};
  const char* at = text.data();
  for (std::uint64_t& number : numbers) {
    at = std::find_if(at, end, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (at == end) return std::nullopt;
    at = std::from_chars(at, end, number).ptr;
  }
  return numbers;
}

rusage usage_of_thread() {
  rusage counts{};
  syscall(SYS_getrusage, RUSAGE_THREAD, &counts);
  return counts;
}

std::uint64_t cpu_time_of_thread() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return plan.ticks(std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}

std::optional<std::uint64_t> queue_time_of_thread() {
  const auto numbers = numbers_in_file<2>("/proc/thread-self/schedstat");
  return numbers ? std::optional(plan.ticks(nanoseconds((*numbers)[1]))) : std::nullopt;
}

constexpr std::uint64_t excess(std::uint64_t more, std::uint64_t less) { return more - std::min(more, less); }

std::uint64_t count_in(const rusage& counts, const Counter& wanted) {
  switch (wanted.config) {
    case PERF_COUNT_SW_PAGE_FAULTS_MIN: return counts.ru_minflt;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return counts.ru_majflt;
    case PERF_COUNT_SW_PAGE_FAULTS: return counts.ru_minflt + counts.ru_majflt;
    default: return counts.ru_nvcsw + counts.ru_nivcsw;
  }
}

std::uint64_t read_counter(int file) {
  CounterReading reading{};
  if (read_unseen(file, &reading, sizeof reading) != sizeof reading || reading.time_running == 0) return 0;
  const double scale = static_cast<double>(reading.time_enabled) / static_cast<double>(reading.time_running);
  return static_cast<std::uint64_t>(static_cast<double>(reading.value) * scale);
}

struct Transfers {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};

std::optional<Transfers> transfers_of_process() {
  const std::uint64_t own = own_read_bytes.load(std::memory_order_relaxed);
  const auto numbers = numbers_in_file<2>("/proc/self/io");
  return numbers ? std::optional(Transfers{excess((*numbers)[0], own), (*numbers)[1]}) : std::nullopt;
}

// The new value.
std::uint64_t raise_to(std::atomic<std::uint64_t>& total, std::uint64_t value) {
  std::uint64_t old = total;
  while (old < value && !total.compare_exchange_weak(old, value)) {
  }
  return std::max(old, value);
}

constinit Transfers first_transfers;
constinit Ticks usage_started_at{};
constinit std::atomic<Ticks> usage_due_at{};

}  // namespace

void Accounts::restart() noexcept {
  total_queued_ = queue_time_of_thread().value_or(0);
  total_sleeps_ = usage_of_thread().ru_nvcsw;
  total_ran_ = cpu_time_of_thread();
  settled_at_ = plan.now();
  ran = queued = blocked = 0;
}

Ticks Accounts::settle() noexcept {
  const std::uint64_t total = cpu_time_of_thread();
  const Ticks now = std::max(plan.now(), settled_at_);
  const std::uint64_t running = excess(total, std::exchange(total_ran_, total));
  ran += running;
  divide_absence(excess(now - std::exchange(settled_at_, now), running));
  return now;
}

// A thread that has not slept was waiting for a core, so a busy one never reads the file.
void Accounts::divide_absence(std::uint64_t absence) noexcept {
  const long sleeps = absence > plan.ticks(20us) ? usage_of_thread().ru_nvcsw : total_sleeps_;
  if (sleeps == std::exchange(total_sleeps_, sleeps)) {
    queued += absence;
    total_queued_ += absence;
    return;
  }
  const std::uint64_t total = queue_time_of_thread().value_or(total_queued_);
  const std::uint64_t waiting = excess(total, total_queued_);
  queued += std::min(waiting, absence);
  blocked += excess(absence, waiting);
  // If the thread has lost its core in here, that wait belongs to the next stretch.
  total_queued_ = total - std::min(excess(waiting, absence), plan.now() - settled_at_);
}

void Affinity::record_if_changed(SampleStream& stream, Ticks now) noexcept {
  Mask mask{};
  syscall(SYS_sched_getaffinity, 0, sizeof mask, mask.data());
  if (mask == recorded_) return;
  const auto has = [&mask](std::size_t cpu) { return cpu / 64 < mask.size() && (mask[cpu / 64] >> cpu % 64 & 1) != 0; };
  std::array<char, max_variable_bytes> text{};
  char* end = text.data();
  for (std::size_t cpu = 0; cpu < 64 * mask.size() && &text.back() - end > 8; ++cpu) {
    const bool continues = cpu > 0 && has(cpu - 1);
    if (!has(cpu) || (continues && has(cpu + 1))) continue;
    if (end != text.data()) *end++ = continues ? '-' : ',';
    end = std::to_chars(end, &text.back(), cpu).ptr;
  }
  if (stream.add(now, affinity, Text(text.data(), end))) recorded_ = mask;
}

bool Counters::Open::is_ours() const noexcept {
  std::uint64_t found = 0;
  return file >= 0 && syscall(SYS_ioctl, file, PERF_EVENT_IOC_ID, &found) == 0 && found == id;
}

void Counters::open() noexcept {
  for (std::size_t at = 0; at < plan.counters.size(); ++at) {
    const int file = plan.counters[at].needs_perf() ? plan.counters[at].open() : -1;
    if (file < 0) continue;
    // Out of the way of the program's own, of which select() can take only the first 1024.
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t lowest = limit.rlim_cur > 2048 ? 1024 : limit.rlim_cur / 2;
    open_[at].file = static_cast<int>(syscall(SYS_fcntl, file, F_DUPFD_CLOEXEC, lowest));
    syscall(SYS_ioctl, file, PERF_EVENT_IOC_ID, &open_[at].id);
    syscall(SYS_close, file);
  }
}

void Counters::close() noexcept {
  for (const Open& one : open_) {
    if (one.is_ours()) syscall(SYS_close, one.file);
  }
}

void Counters::record(SampleStream* stream, Ticks now) noexcept {
  const rusage counts = plan.counters.empty() ? rusage{} : usage_of_thread();
  for (std::size_t at = 0; at < plan.counters.size(); ++at) {
    const Counter& wanted = plan.counters[at];
    Open& own = open_[at];
    if (wanted.needs_perf() && !own.is_ours()) {
      own.file = -1;
      lacked_counters = true;
      continue;
    }
    const std::uint64_t total = wanted.needs_perf() ? read_counter(own.file) : count_in(counts, wanted);
    if (total > own.recorded && (stream == nullptr || stream->add(now, counter, total - own.recorded, wanted.name)))
      own.recorded = total;
  }
}

bool has_lacked_counters() noexcept { return lacked_counters; }

void start_usage() noexcept {
  first_transfers = transfers_of_process().value_or(Transfers{});
  usage_started_at = plan.now();
}

bool is_usage_due(Ticks now) noexcept {
  Ticks due = usage_due_at.load(std::memory_order_relaxed);
  if (now < due) return false;
  const std::uint64_t interval = std::clamp((now - usage_started_at) / 100, plan.ticks(100ms), plan.ticks(1s));
  return usage_due_at.compare_exchange_strong(due, now + interval);
}

// Pages that files back are left out: our own rings are among them, and would look like a leak as they fill.
void record_usage(SampleStream& stream, Ticks now) noexcept {
  static constinit std::atomic<std::uint64_t> read = 0;
  static constinit std::atomic<std::uint64_t> written = 0;
  const auto pages = numbers_in_file<3>("/proc/thread-self/statm");
  if (!pages) return;
  const auto [all, resident, backed] = *pages;
  const Transfers transfers = transfers_of_process().value_or(Transfers{});
  stream.add(now, usage, excess(resident, backed) * static_cast<std::uint64_t>(getpagesize()),
             raise_to(read, excess(transfers.read, first_transfers.read)),
             raise_to(written, excess(transfers.written, first_transfers.written)));
}

}  // namespace hpctrace::sampling
