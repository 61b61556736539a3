// Why the job was slow, as plain data. docs/reports.md defines each figure.
// Waits, causes and costs are thread time: summed over threads, they can exceed the run's length.
#pragma once

#include <string>
#include <vector>

#include "analysis/model/breakdown.hpp"

namespace hpctrace::analysis {

// A stretch of one thread's time.
struct Span {
  ThreadId thread;
  Time begin{};
  Time end{};

  [[nodiscard]] Time length() const { return end - begin; }
};

// A point that a thread reached.
struct Moment {
  Time time = Time::min();
  ThreadId thread;

  auto operator<=>(const Moment&) const = default;
};

using PhaseId = std::uint32_t;
inline constexpr PhaseId no_phase = 0;

enum class WaitKind : std::uint8_t {
  late_sender,
  late_receiver,
  collective,
  omp_barrier,
  omp_lock,
  omp_taskwait,
  late_progress,
  one_sided,
  file,
  communicator,
  device
};
inline constexpr std::size_t wait_kinds = 11;

inline std::string_view name_of(WaitKind kind) {
  constexpr std::array<std::string_view, wait_kinds> names{
      "late_sender",   "late_receiver", "collective", "omp_barrier",  "omp_lock", "omp_taskwait",
      "late_progress", "one_sided",     "file",       "communicator", "device"};
  return names.at(static_cast<std::size_t>(kind));
}

inline bool is_mpi(WaitKind kind) {
  return kind < WaitKind::omp_barrier || (kind >= WaitKind::late_progress && kind <= WaitKind::communicator);
}

// A worker that has no region to work in waits too, but that is idling, and none of the kinds.
inline constexpr auto until_fork = static_cast<WaitKind>(wait_kinds);

// All waiting of one kind, by one thread, at one place.
struct WaitTotal {
  WaitKind kind{};
  ThreadId thread;
  std::string name;  // The call or construct: "MPI_Recv", "join_barrier".
  SiteId site = trace::unknown_site;
  std::uint64_t count = 0;
  Time time{};
  Span worst;
};

// What a thread was doing.
struct Activity {
  enum class Kind : std::uint8_t {
    before_call,  // The program's own code, up to the MPI call or OpenMP construct that is named.
    construct,    // The program's own code, inside the OpenMP construct.
    call,         // Inside the MPI call or OpenMP synchronisation, but not waiting.
    unknown,      // The trace does not show it.
    kernel,       // The program's own code, inside the Kokkos kernel of this label.
    device_wait,  // Inside the call that blocks for a device, where the trace shows no work that it waits for.
    device_kernel,
    device_copy,   // Or a fill.
    device_start,  // The device is idle, though the kernel or copy has been launched.
  };

  [[nodiscard]] bool concerns_device() const { return kind >= Kind::device_wait; }

  Kind kind = Kind::unknown;
  std::string name;
  SiteId site = trace::unknown_site;
};

// Work that made others wait, with all the waiting that followed from it.
struct Cause {
  static constexpr std::size_t most_explained = 256;  // In a list, only these first have a breakdown.

  ThreadId thread;
  Activity activity;
  Time time{};
  std::array<Time, wait_kinds> by_kind{};  // By the kind of the first wait in each chain.
  Span worst;                              // Where it was costliest.
  Breakdown breakdown{};                   // What ran longer than on the waiting threads.
};

// The time in one MPI call or OpenMP synchronisation that is not waiting, on all threads.
struct Overhead {
  Activity activity;
  std::uint64_t count = 0;
  Time time{};
  Span worst;
  Time without_core{};
};

// A node of POP's tree. Its value is the product of its factors' values.
struct Efficiency {
  std::string key;              // As in JSON: "load_balance".
  std::string label;            // For people: "Load balance".
  std::optional<double> value;  // Empty where the trace does not show enough.
  std::vector<Efficiency> factors;
};

// Shares of thread time. They add up to a thread's lifetime.
struct TimeParts {
  Time work{};
  Time mpi{};  // Without its waits.
  Time mpi_wait{};
  Time openmp{};  // In the runtime, without its waits.
  Time openmp_wait{};
  Time device_wait{};
  Time idle{};  // A worker outside any parallel region.
  Time unrecorded{};

  [[nodiscard]] Time waits() const { return mpi_wait + openmp_wait + device_wait; }
  [[nodiscard]] Time recorded() const { return work + mpi + openmp + waits() + idle; }
  [[nodiscard]] Time total() const { return recorded() + unrecorded; }
  void operator+=(const TimeParts& more) {
    for (const auto part : {&TimeParts::work, &TimeParts::mpi, &TimeParts::mpi_wait, &TimeParts::openmp,
                            &TimeParts::openmp_wait, &TimeParts::device_wait, &TimeParts::idle, &TimeParts::unrecorded})
      this->*part += more.*part;
  }
};

struct ThreadTime {
  Span lifetime;
  TimeParts parts;
};

struct CriticalPath {
  struct Line {
    Activity activity;
    Time time{};
    ThreadId thread;  // The one that has most of it.
    Breakdown breakdown{};
  };
  static constexpr std::size_t most_segments = 4096;

  Time length{};
  std::vector<Line> lines;     // Longest first.
  std::vector<Span> segments;  // In time order, and at most `most_segments`.
  // Whether each segment stands for several, and names the thread that had most of its time.
  bool is_summary = false;
  Breakdown breakdown{};  // Of all its lines.
};

// What happened while one user region was the innermost. The time outside any has the name "".
struct Phase {
  std::string name;
  TimeParts parts;
  Time critical_path{};
  Efficiency efficiency;
  std::vector<WaitTotal> waits;  // Those that happened in it, longest first.
  std::vector<Cause> causes;     // The work in it that caused waits anywhere, costliest first.
  Breakdown breakdown{};         // Of its work.
};

// A device as one rank has used it.
struct DeviceUse {
  struct HostTime {
    Activity activity;
    Time time{};
  };

  int rank = 0;
  std::uint32_t device = 0;
  Time busy{};                       // On at least one stream.
  std::vector<HostTime> while_idle;  // Of the thread that launched what came next. Longest first.
};

struct Diagnosis {
  // The time that was looked at.
  Time begin{};
  Time end{};

  std::vector<WaitTotal> waits;     // Longest first.
  std::vector<Cause> causes;        // Costliest first. They add up to the waits.
  std::vector<Cause> idle_causes;   // The same for the time in which workers have no region.
  std::vector<Overhead> overheads;  // Longest first.
  // parallel = mpi_parallel x omp_parallel, and x device_parallel if a thread has waited for a device. Each of
  // these = its load balance x its communication.
  Efficiency efficiency;
  // The same root, split the other way: parallel = load_balance x communication.
  std::optional<double> load_balance;
  std::optional<double> communication;
  CriticalPath critical_path;
  std::vector<Phase> phases;  // None without user regions.
  std::vector<DeviceUse> devices;
  std::vector<ThreadTime> threads;
  TimeParts parts;  // Of those threads.
  // They do none of the job's work, and count in no wait, part or efficiency.
  std::vector<ThreadId> helpers;
  bool is_sampled = false;   // Without samples, every breakdown is empty.
  Time work_without_core{};  // Part of `parts.work`.

  // An estimate of what recording cost, and its share of all threads' time.
  Time tracer_time{};
  double tracer_share = 0;
};

}  // namespace hpctrace::analysis
