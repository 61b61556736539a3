// What can be worked out only once the limits of the whole run are known: each thread's time, and the course.
#pragma once

#include "trace/summary/summary.hpp"

namespace hpctrace::summary {

// The part of a finished process's totals that this needs.
struct ProcessTimes {
  ProcessTimes(Totals& finished, std::int64_t started_wall_time, Ticks seen, bool is_left_out_rank);

  // In seconds since the summary's origin, once `start` is set.
  [[nodiscard]] double time(Ticks ticks) const;
  [[nodiscard]] double length() const { return time(end) - time(origin); }

  std::int64_t wall_time;
  bool is_left_out;
  bool uses_mpi;
  double tick;  // In seconds.
  Ticks origin, initializing, initialized, first_work, last_work, finalizing, end, last_seen;
  std::map<std::uint32_t, Thread> threads;
  Course course;
  Sums last;
  double start = 0;
};

// By rank. The summary has its nodes. Sets the summary's origin and window, and each rank's threads and course.
void add_times(std::map<int, std::vector<ProcessTimes>>& ranks, Summary& summary);

}  // namespace hpctrace::summary
