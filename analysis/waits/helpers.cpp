#include "analysis/waits/helpers.hpp"

namespace hpctrace::analysis::waits {
namespace {

using Thread = Process::Thread;

Time length_of(const Timeline& timeline) { return timeline.end - timeline.begin(); }

bool holds(const Call& call, Time time) { return call.enter <= time && time <= call.exit; }

bool is_in_mpi(const Timeline& timeline, const Activities& activities, Time time) {
  const std::size_t before = timeline.count_before(time);
  return before > 0 && activities[timeline.segments[before - 1].activity].part == Part::mpi;
}

// It shows only through wrapped functions, such as read().
bool belongs_to_mpi(const Thread& thread, const Activities& activities) {
  const Timeline& timeline = thread.writer.timeline;
  const Time born = timeline.begin();
  if (thread.is_known_to_program) return false;
  if (timeline.origin != nullptr) return timeline.origin->is_helper || is_in_mpi(*timeline.origin, activities, born);
  return holds(thread.process.initialization, born) || holds(thread.process.finalization, born);
}

// pthread_join looks like work. So a first thread is known to be busy beside another only if it makes a call meanwhile,
// or goes on to send, as it does to stop a listener.
bool is_busy_beside(const Timeline& first, const Timeline& other, const Activities& activities) {
  const std::size_t next = first.count_before(other.begin() + Time(1));
  if (next == first.segments.size()) return false;
  const Activities::Entry& call = activities[first.segments[next].activity];
  return first.segments[next].begin < other.end ||
         (call.part == Part::mpi && mpi::meaning_of(call.activity.name).sends());
}

bool only_listens(const Thread& thread, const Activities& activities) {
  const Timeline& timeline = thread.writer.timeline;
  const Process& process = thread.process;
  const Timeline& first = process.first();
  const Time begin = process.initialization.exit != trace::never ? process.initialization.exit : first.begin();
  if (2 * length_of(timeline) < std::min(process.finalization.enter, first.end) - begin ||
      !is_busy_beside(first, timeline, activities))
    return false;
  Time work = -thread.between_polls;
  Time in_mpi = thread.between_polls;
  for (std::size_t segment = 0; segment < timeline.segments.size(); ++segment) {
    const auto [since, activity, wait] = timeline.segments[segment];
    const Part part = activities[activity].part;
    if (part != Part::unrecorded) (part == Part::mpi ? in_mpi : work) += timeline.end_of(segment) - since;
  }
  return work < in_mpi / 50;
}

// A program without MPI that a script or the rank itself runs, unless that is most of what the rank does.
bool is_tool(const Process& process, const Process& main) {
  const Timeline& own = process.first();
  const Timeline& job = main.first();
  return main.uses_mpi && !process.uses_mpi &&
         2 * (std::min(own.end, job.end) - std::max(own.begin(), job.begin())) < length_of(job);
}

}  // namespace

void mark_helpers(std::map<std::uint32_t, Process>& processes, const Activities& activities) {
  const Process& main = std::ranges::max_element(processes, {}, [](const auto& entry) {
                          return std::pair(entry.second.uses_mpi, length_of(entry.second.first()));
                        })->second;
  for (auto& [number, process] : processes) {
    for (Thread& thread : process.threads) {
      Timeline& timeline = thread.writer.timeline;
      const bool is_extra = !timeline.is_first && !timeline.is_worker;
      timeline.first_of_rank = main.first().thread;
      timeline.is_helper = is_tool(process, main) ||
                           (is_extra && (belongs_to_mpi(thread, activities) || only_listens(thread, activities)));
    }
  }
}

}  // namespace hpctrace::analysis::waits
