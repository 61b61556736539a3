#include "analysis/functions/samples.hpp"

#include <ranges>

#include "core/events/mpi_meanings.hpp"

namespace hpctrace::analysis {
namespace {

enum class Inside : std::uint8_t { program, local_query, runtime };

// A wrapped function or a user region leaves that to what is around it.
Inside inside_of(const Profile::Thread& thread) {
  for (const Profile::OpenSlice& slice : std::views::reverse(thread.slices)) {
    const std::string& name = slice.row->name;
    if (slice.row->waits_for_device) return Inside::runtime;
    if (slice.row->source == Source::mpi)
      return mpi::meaning_of(name).is_local_query ? Inside::local_query : Inside::runtime;
    if (slice.row->source == Source::openmp) {
      const bool is_runtime =
          name.ends_with("barrier") || name.ends_with("wait") || name == "parallel" || name == "teams";
      return is_runtime ? Inside::runtime : Inside::program;
    }
  }
  return thread.is_worker ? Inside::runtime : Inside::program;
}

}  // namespace

Sample read_sample(const Event& event, const Profile& profile, Stacks& stacks) {
  // Damaged weights must not overflow their sums.
  const auto sane = [](Time time) { return std::clamp<Time>(time, Time{}, std::chrono::hours(1000)); };
  const Stack& stack = stacks[event.path];
  Sample sample{.thread = {event.rank, event.thread}, .time = event.time, .origin = stack.origin};
  const Profile::Thread* thread = profile.threads().find(sample.thread);
  const Inside inside = thread != nullptr ? inside_of(*thread) : Inside::program;
  // A loop around MPI_Wtime is recorded as a run of polls, none of which is a true one.
  const bool records_clock = stack.owner == Owner::tracer && stack.origin.callee == unknown_site && thread != nullptr &&
                             thread->poll_count > 0 && thread->polls.empty();
  const bool is_query = stack.reads_clock || records_clock || inside == Inside::local_query;
  // MPI's own threads have no frame of the program.
  const bool is_own_code = stack.owner == Owner::program || (stack.owner == Owner::system && thread != nullptr);
  sample.is_programs = inside != Inside::runtime && event.path != no_path && (is_own_code || is_query);
  if (const auto ran = event.get_if<sampling::sample>()) {
    sample.cpu = sane(ran->cpu_time);
    sample.run_queue = sane(ran->run_queue);
    sample.path = is_own_code ? event.path : stack.in_program;
  } else {
    const auto blocked = event.as<sampling::blocked>();
    sample.blocked = sane(blocked.duration);
    sample.origin.is_io = blocked.kind == sampling::Blocking::file_io ? 1 : 0;
    sample.path = stack.in_program;
    // A thread that never makes a call, and sleeps, is waiting for work.
    if (thread == nullptr && event.thread != 0 && sample.origin.is_io == 0) sample.is_programs = false;
  }
  if (sample.path == no_path) sample.is_programs = false;
  if (!sample.is_programs) std::tie(sample.path, sample.origin) = std::pair(no_path, Origin{});
  return sample;
}

Sample clipped(Sample sample, const Selection& selection) {
  sample.blocked = selection.overlap(sample.time - sample.blocked, sample.time);
  if (!selection.has_time(sample.time)) sample.cpu = sample.run_queue = {};
  return sample;
}

}  // namespace hpctrace::analysis
