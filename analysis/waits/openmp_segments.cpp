#include "analysis/waits/openmp_segments.hpp"

namespace hpctrace::analysis::waits {

using openmp::Construct;

void OpenMpSegments::add(const Event& event, Construct kind, TimelineWriter& writer, Thread& thread) {
  Timeline& timeline = writer.timeline;
  const Shape shape = event.type->shape;
  const PhaseId phase = writer.innermost().phase;
  const std::size_t segment = timeline.segments.size();
  switch (shape) {
    case Shape::enter: enter(event, kind, writer); break;
    case Shape::exit: writer.leave(event); break;
    case Shape::instant: add_lock(event, writer, thread);
  }
  if (kind == Construct::other) return;

  if (std::exchange(thread.gaps, gaps_) != gaps_) thread.scopes.clear();
  const auto outcome = synchronisation_.add(event, kind, timeline.thread, phase, thread.scopes);
  if (shape == Shape::enter && (kind == Construct::member || kind == Construct::task))
    writer.innermost().phase = outcome.phase;
  if (outcome.release.time == Time::min() || timeline.segments.size() == segment) return;
  const Part part = activities_[timeline.segments[segment].activity].part;
  if (part == (outcome.kind == until_fork ? Part::idle : Part::openmp))
    timeline.add_wait(segment, outcome.kind, outcome.release);
}

inline void OpenMpSegments::enter(const Event& event, Construct kind, TimelineWriter& writer) {
  if (kind == Construct::taskgroup) return;
  Names names = names_.of(event);
  if (activities_.has_kernels()) name_after_kernel(event, kind, writer, names);
  const bool wakes = kind == Construct::member && event.depth == 1 && openmp::member_of(event).place != 0;
  if (wakes) {
    if (!writer.timeline.is_worker) writer.make_worker();
    // Its sleep takes the name of the region that ends it, since a slow start delays that region.
    if (writer.outermost().activity == Activities::idle) writer.outermost().activity = names.before;
  }
  writer.enter_construct(event, names);
  if (wakes) writer.make_worker();
  // It may be running tasks that the trace does not show.
  if (hides_tasks && synchronises(kind) && kind != Construct::lock_wait)
    writer.innermost().activity = Activities::unrecorded;
}

// Kokkos runs a kernel as a parallel region, whose work keeps the kernel's label on every thread.
void OpenMpSegments::name_after_kernel(const Event& event, Construct kind, TimelineWriter& writer, Names& names) {
  constexpr std::size_t most_teams = 256;
  const ActivityId around = writer.innermost().activity;
  const bool is_in_kernel = activities_[around].activity.kind == Activity::Kind::kernel;
  if (kind == Construct::region && is_in_kernel) {
    if (kernels_.size() == most_teams) kernels_.erase(kernels_.begin());
    kernels_[event.values.scalars[0]] = around;
  } else if (kind == Construct::member) {
    if (const auto kernel = kernels_.find(openmp::member_of(event).team); kernel != kernels_.end())
      names.inside = kernel->second;
  } else if (is_in_kernel && activities_[names.inside].part == Part::work) {
    names.inside = around;
  }
}

// Work under a lock is named after the line that took it.
void OpenMpSegments::add_lock(const Event& event, TimelineWriter& writer, Thread& thread) {
  constexpr std::size_t most_held = 64;
  if (const auto taken = event.get_if<omp::lock_acquired>()) {
    const Names names = names_.of(event);
    writer.cut_before(event.time, names.before);
    if (thread.locks.size() == most_held) thread.locks.erase(thread.locks.begin());
    thread.locks.emplace_back(taken->lock, names.inside);
  } else if (const auto released = event.get_if<omp::lock_released>()) {
    const auto held = std::ranges::find(thread.locks, released->lock, [](const auto& entry) { return entry.first; });
    if (held == thread.locks.end()) return;
    writer.cut(event.time, held->second);
    thread.locks.erase(held);
  }
}

}  // namespace hpctrace::analysis::waits
