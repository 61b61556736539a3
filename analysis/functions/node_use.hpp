// What the node did to each thread, and what each rank took from it, as plain data. Empty without samples.
#pragma once

#include <set>

#include "analysis/functions/function_profile.hpp"

namespace hpctrace::analysis {

struct ThreadUse {
  ThreadId thread;
  // Wherever it was, MPI included. They add up to its wall time.
  Time cpu{};
  Time run_queue{};  // Ready to run, without a core.
  Time blocked{};
  // In the program's own code.
  Time work{};  // CPU time.
  Time work_run_queue{};
  Time io{};  // CPU time and blocked time.
  Time io_blocked{};

  std::uint64_t samples = 0;
  std::uint64_t missed_samples = 0;
  std::string allowed_cpus{};  // "0-3,8": those that it had for most of its CPU time.
  std::set<int> cpus{};        // Those on which it was seen.
  Counters counters{};

  [[nodiscard]] Time wall() const { return cpu + run_queue + blocked; }

  static auto members(auto& self) {
    return std::tie(self.thread, self.cpu, self.run_queue, self.blocked, self.work, self.work_run_queue, self.io,
                    self.io_blocked, self.samples, self.missed_samples, self.allowed_cpus, self.cpus, self.counters);
  }
};

struct RankUse {
  // The bytes count from the window's start.
  struct Point {
    Time time{};
    std::uint64_t resident_bytes = 0;
    std::uint64_t read_bytes = 0;
    std::uint64_t written_bytes = 0;
  };
  static constexpr std::size_t most_points = 64;

  int rank = 0;
  std::uint64_t peak_resident_bytes = 0;
  std::vector<Point> course{};  // In time order. There is at least one, and the last has the totals.

  static auto members(auto& self) { return std::tie(self.rank, self.peak_resident_bytes, self.course); }
};

struct NodeUse {
  std::vector<ThreadUse> thread_use;  // In order. Also of the threads that have only samples.
  std::vector<RankUse> rank_use;      // In order.
};

void analyse(Pass& pass, NodeUse& result);

}  // namespace hpctrace::analysis
