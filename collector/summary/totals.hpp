// All that is kept of one process while it runs, in ticks and raw sites. Nothing in it grows with the run's length.
#pragma once

#include <set>

#include "collector/summary/definition_log.hpp"
#include "collector/summary/traffic.hpp"
#include "core/format/packet.hpp"

namespace hpctrace::summary {

// By Part. They are sums modulo 2^64: a run of polls is taken from the work before that has been added.
using Parts = std::array<std::uint64_t, part_count>;
constexpr std::size_t index_of(Part part) { return static_cast<std::size_t>(part); }

// How long calls took, with four buckets to each doubling.
class Histogram {
 public:
  void add(std::uint64_t ticks, std::uint64_t calls = 1) {
    const auto dropped = static_cast<std::uint32_t>(std::bit_width(ticks | 4) - 3);
    const auto bucket = static_cast<std::uint32_t>(4 * dropped + (ticks >> dropped));
    if (bucket - first_ >= counts_.size()) [[unlikely]]
      make_room(bucket);
    counts_[bucket - first_] += calls;
  }
  void operator+=(const Histogram& more);
  [[nodiscard]] std::uint64_t median() const;
  [[nodiscard]] bool is_sound() const { return first_ + counts_.size() <= 252; }

  static auto members(auto& self) { return std::tie(self.first_, self.counts_); }

 private:
  void make_room(std::uint32_t bucket);

  std::uint32_t first_ = 0;
  std::vector<std::uint64_t> counts_;
};

using RowId = std::uint32_t;
inline constexpr RowId no_row = 0;

// The slices, or the failed polls, of one type at one site.
struct Row {
  EventId type = 0;
  std::uint32_t variant = 0;  // For failed polls, a hash of their function.
  std::uint64_t site = 0;
  RowId parent = no_row;   // The construct whose site stands in where this one's says nothing. It has a lower id.
  std::string function{};  // Of failed polls, as is the next.
  bool is_local_query = false;
  std::uint64_t count = 0;
  std::uint64_t ticks = 0;
  std::uint64_t longest = 0;
  Histogram durations{};

  // The time of one that has been counted.
  void add(std::uint64_t more) {
    ticks += more;
    if (more > longest) longest = more;
    durations.add(more);
  }
  static std::uint64_t key(EventId type, std::uint32_t variant, std::uint64_t site, RowId parent) {
    return key_of(site, std::uint64_t{parent} << 46 ^ std::uint64_t{variant} << 14 ^ type);
  }
  [[nodiscard]] std::uint64_t key() const { return key(type, variant, site, parent); }
  static auto members(auto& self) {
    return std::tie(self.type, self.variant, self.site, self.parent, self.function, self.is_local_query, self.count,
                    self.ticks, self.longest, self.durations);
  }
};

// The samples, or the blocked calls, of one path outside MPI and the OpenMP runtime.
struct SampleRow {
  enum Trait : std::uint8_t { is_blocked = 1, is_file_io = 2, of_silent_thread = 4 };

  std::uint64_t site = 0;
  std::uint8_t traits = 0;
  std::uint64_t count = 0;
  std::uint64_t ticks = 0;

  static auto members(auto& self) { return std::tie(self.site, self.traits, self.count, self.ticks); }
};

// What the node did to a thread.
struct ThreadUse {
  std::uint64_t cpu = 0;
  std::uint64_t run_queue = 0;
  std::uint64_t blocked = 0;
  // Outside MPI and the OpenMP runtime.
  std::uint64_t work = 0;
  std::uint64_t work_run_queue = 0;
  std::uint64_t io_blocked = 0;

  std::uint64_t samples = 0;
  std::uint64_t missed_samples = 0;
  std::string allowed_cpus;
  std::set<int> cpus;
  std::map<std::string, std::uint64_t> counters;

  void operator+=(const ThreadUse& more);
  static auto members(auto& self) {
    return std::tie(self.cpu, self.run_queue, self.blocked, self.work, self.work_run_queue, self.io_blocked,
                    self.samples, self.missed_samples, self.allowed_cpus, self.cpus, self.counters);
  }
};

struct Slice {
  EventId type = 0;
  Part part = Part::work;
  RowId row = no_row;
  RowId construct = no_row;  // The innermost OpenMP slice, itself included.
  Ticks since{};
  Scalars arguments{};

  static auto members(auto& self) {
    return std::tie(self.type, self.part, self.row, self.construct, self.since, self.arguments);
  }
};

struct Thread {
  // Its parts up to a time. The run's limits are known only afterwards, and lie at or near such times.
  struct Mark {
    Ticks time{};
    Parts parts{};
    static auto members(auto& self) { return std::tie(self.time, self.parts); }
  };
  struct PollRun {
    std::uint64_t next_event = 0;  // In the thread's stream: the one that would go on with it.
    Ticks since{};
    Ticks until{};
    std::uint64_t count = 0;
    std::uint64_t busy = 0;
    std::uint64_t in_mpi = 0;  // What has been moved from the work.
    std::uint64_t in_work = 0;
    static auto members(auto& self) {
      return std::tie(self.next_event, self.since, self.until, self.count, self.busy, self.in_mpi, self.in_work);
    }
  };

  [[nodiscard]] Part part() const { return slices[depth].part; }
  // Counts the time since the last change of part.
  void advance(Ticks now) { parts[index_of(part())] += now - std::exchange(last, now); }
  [[nodiscard]] Parts parts_at(Ticks time) const;
  // As far as its open call, or the last that it has left, shows.
  [[nodiscard]] bool was_in_mpi(Ticks time) const;

  static auto members(auto& self) {
    return std::tie(self.slices, self.depth, self.too_deep, self.last, self.parts, self.born, self.core_since,
                    self.marks, self.polls, self.between_polls, self.has_busy_parent, self.requests, self.locks,
                    self.is_seen, self.is_of_program, self.is_worker, self.has_stopped, self.is_from_mpi, self.merged,
                    self.most_work, self.use);
  }

  // The first stands for the thread itself. The one after the innermost is the last that was left.
  std::vector<Slice> slices{2};
  std::uint32_t depth = 0;
  std::uint64_t too_deep = 0;  // Open slices that found no room.
  Ticks last{};
  Parts parts{};
  Ticks born{};
  Ticks core_since{};  // As a worker, it was idle from no earlier than this.
  std::vector<Mark> marks;
  PollRun polls;
  std::uint64_t between_polls = 0;  // The part of its work that lay between failed polls.
  std::string requests;             // The list of the last call that had one.
  std::vector<Scalars> locks;       // The lock_acquired events of those that it holds.

  bool is_seen = false;        // In an event other than a sample.
  bool is_of_program = false;  // In an event other than a wrapped call.
  bool is_worker = false;
  bool has_stopped = false;
  bool has_busy_parent = false;  // The first thread has made a call during its life.
  bool is_from_mpi = false;      // It was started inside an MPI call.
  // Of the entry that stands for many ended threads: how many, and the work of the busiest.
  std::uint64_t merged = 0;
  std::uint64_t most_work = 0;
  ThreadUse use;
};

// A process's sums from its start up to a time.
struct Sums {
  Parts parts{};
  std::uint64_t calls = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::uint64_t resident_bytes = 0;  // The most since the point before.

  static auto members(auto& self) {
    return std::tie(self.parts, self.calls, self.sent_bytes, self.read_bytes, self.written_bytes, self.resident_bytes);
  }
};

// Point n lies n + 1 steps after the origin. When there are too many, the step doubles.
struct Course {
  static constexpr std::size_t most_points = 256;

  Ticks origin{};
  std::uint64_t step = 1 << 18;
  std::vector<Sums> points;

  [[nodiscard]] Ticks next_time() const {
    std::uint64_t time = 0;
    const bool overflows =
        __builtin_mul_overflow(step, points.size() + 1, &time) || __builtin_add_overflow(time, count(origin), &time);
    return Ticks{overflows ? UINT64_MAX : time};
  }
  void add(const Sums& point);
  static auto members(auto& self) { return std::tie(self.origin, self.step, self.points); }
};

struct Totals {
  static constexpr std::uint32_t merged_threads = Location::last_id;
  static constexpr std::uint32_t most_regions = 1000;  // Of user regions. Those with higher numbers count as the next.

  struct Team {
    std::uint64_t id = 0;
    RowId row = no_row;
    std::uint32_t primary = 0;
    static auto members(auto& self) { return std::tie(self.id, self.row, self.primary); }
  };

  [[nodiscard]] bool has_ended_normally() const { return ended != Ticks{} && !is_aborting && (!uses_mpi || finalized); }
  [[nodiscard]] bool has_ended(std::uint32_t stream) const;
  [[nodiscard]] bool has_all_ends() const;
  // In nanoseconds.
  [[nodiscard]] double tick_length() const;
  void end_stream(std::uint32_t stream);
  [[nodiscard]] Sums sums_at(Ticks time) const;
  // Whether all its indices are in range, as they may not be in a damaged file.
  [[nodiscard]] bool is_sound() const;

  static auto members(auto& self) {
    return std::tie(self.definitions, self.schema_events, self.streams, self.ended_streams, self.events, self.lost,
                    self.has_broken_records, self.threads_opened, self.status, self.started, self.sealed, self.cut,
                    self.initializing, self.initialized, self.first_work, self.last_work, self.finalizing, self.ended,
                    self.visible_since, self.init_row, self.uses_mpi, self.finalized, self.is_aborting, self.is_paused,
                    self.was_paused, self.hides_calls, self.has_stopped_worker, self.rows, self.samples, self.threads,
                    self.teams, self.tasks, self.traffic, self.course, self.usage, self.resident_bytes,
                    self.failed_polls, self.held_up, self.numbered);
  }

  DefinitionLog definitions;
  std::uint64_t schema_events = 0;                       // How far the definitions have been searched for the schema.
  std::map<std::uint32_t, std::uint64_t> streams;        // How many events of each are folded or lost.
  std::map<std::uint32_t, std::uint32_t> ended_streams;  // As ranges, from first to last.
  std::uint64_t events = 0;
  std::map<std::uint32_t, std::uint64_t> lost;  // By thread.
  bool has_broken_records = false;
  // From the packet that ends the definitions.
  std::uint32_t threads_opened = 0;
  std::uint32_t status = 0;

  std::pair<Ticks, std::int64_t> started;  // On both clocks, as is the next.
  std::pair<Ticks, std::int64_t> sealed;   // The latest packet.
  Ticks cut{};                             // The end of its time, once it is finished.
  // These are 0 until they have happened.
  Ticks initializing{};
  Ticks initialized{};
  Ticks first_work{};
  Ticks last_work{};
  Ticks finalizing{};
  Ticks ended{};
  Ticks visible_since{};
  RowId init_row = no_row;
  bool uses_mpi = false;
  bool finalized = false;
  bool is_aborting = false;
  bool is_paused = false;
  bool was_paused = false;
  bool hides_calls = false;  // A filter has dropped calls that may wait.
  bool has_stopped_worker = false;

  std::vector<Row> rows{1};
  FlatMap<SampleRow> samples;
  std::map<std::uint32_t, Thread> threads;
  std::vector<Team> teams;
  FlatMap<RowId> tasks;  // Where each was made, until it is complete.
  Traffic traffic;
  Course course;
  Sums usage;
  std::uint64_t resident_bytes = 0;
  std::uint64_t failed_polls = 0;
  std::uint64_t held_up = 0;
  std::map<std::uint32_t, std::uint32_t> numbered;  // The threads of sample streams that began without a number.
};

}  // namespace hpctrace::summary
