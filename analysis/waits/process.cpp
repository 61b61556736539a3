#include "analysis/waits/process.hpp"

#include "trace/matching/blind_spots.hpp"
#include "trace/model/whole_rank_gap.hpp"

namespace hpctrace::analysis::waits {

bool Process::Thread::regain_sight(Time time) {
  if (process.is_paused_ || process.is_left_out_) return false;
  writer.append(time, Activities::unrecorded);
  is_blind = false;
  if (std::exchange(is_overwritten, false)) limits.all_kept_since = time;
  return true;
}

Process::Thread& Process::start_thread(const Event& event) {
  if (threads.empty()) visible_since_ = event.time;
  Timeline& timeline = run_.add({event.rank, event.thread});
  Thread& thread = threads.emplace_back(Thread{{timeline, run_.activities}, *this});
  living_.push_back(&thread);
  timeline.parent = first().thread;
  timeline.end = event.time;
  // The core of a worker was there, and unused, before the runtime made it. Not so if it replaces another.
  thread.writer.core_since = has_stopped_worker_ ? event.time : visible_since_;
  thread.is_blind = is_paused_ || is_left_out_;
  // It may be a worker, whose time between regions cannot be told from work.
  if (hides_regions_ && threads.size() > 1) thread.writer.outermost().is_work = false;
  return thread;
}

void Process::add_core(Thread& thread, const Event& event) {
  switch (event.type->declared) {
    case core::process_end.id: end_ = event.time; break;
    case core::world.id: uses_mpi = true; break;
    case core::thread_origin.id: set_origin(thread, event); break;
    case core::filter.id: set_filter(event); break;
    case core::thread_stop.id:
      thread.stopped = event.time;
      has_stopped_worker_ = has_stopped_worker_ || thread.writer.timeline.is_worker;
      break;
    case core::unseen.id:
      is_partial = true;
      (event.as<core::unseen>().runtime == Runtime::mpi ? unseen.mpi : unseen.openmp) = true;
      break;
    case core::recording_paused.id: pause(thread, event.time); break;
    case core::recording_resumed.id: resume(thread, event.time); break;
    case core::overwritten.id: thread.is_overwritten = true; [[fallthrough]];
    case core::lost_enter.id:
      if (event.label == trace::whole_rank_gap) return lose_sight_of_all(event.time);
      lose_sight(thread, event.time);
      break;
    default: break;
  }
}

// A thread is first seen at its first call, but has worked since it was started.
void Process::set_origin(Thread& thread, const Event& event) {
  Timeline& timeline = thread.writer.timeline;
  if (timeline.segments.size() > 0 || &timeline == &first()) return;
  const auto [parent, age] = event.as<core::thread_origin>();
  timeline.end = std::min(timeline.end, std::max(event.time - age, visible_since_));
  // The process counts from its own first thread, and a parent has its number before its child.
  const std::uint32_t number = first().thread.thread + static_cast<std::uint32_t>(parent);
  const Timeline* origin = parent >= 0 && number < event.thread ? run_.find({event.rank, number}) : nullptr;
  if (origin == nullptr) return;
  timeline.origin = origin;
  timeline.parent = origin->thread;
  if (origin != &first()) thread.writer.core_since = std::max(thread.writer.core_since, origin->begin());
}

void Process::set_filter(const Event& event) {
  const auto hides = [&](const Declaration& enter) {
    const std::string_view name = enter.name;
    return !filter_records(event, name.substr(0, name.rfind('_')), enter.group, "openmp");
  };
  is_partial = true;
  hides_regions_ = hides(omp::parallel_enter) || hides(omp::implicit_task_enter);
  openmp.hides_tasks = hides(omp::task_enter);
  unseen.openmp = unseen.openmp || hides_regions_ || hides(omp::barrier_enter);
  BlindSpots mpi;
  mpi.note(event);
  unseen.mpi = unseen.mpi || mpi.hides_completions_until == trace::never;
  is_left_out_ = event.as<core::filter>().rank_left_out != 0;
  if (is_left_out_) lose_sight_of_all(event.time);
}

// A call that a filter hides looks like work, and may have been a wait.
void Process::add_hidden_call(const Event& event) {
  if (!event.label.empty()) return;  // An index stands in for calls outside the window.
  using enum pmpi::Traffic;
  const pmpi::Traffic kind = event.as<pmpi::unrecorded>().kind;
  if (!is_paused_ && (kind == send || kind == receive || kind == collective)) unseen.mpi = true;
}

void Process::lose_sight(Thread& thread, Time time) {
  is_partial = true;
  openmp.forget();
  thread.sleeps_through_pause = false;
  if (!thread.is_blind) thread.writer.cut_before(time);
  thread.is_blind = true;
  thread.writer.forget_frames();
  // A worker may be in a region whose beginning is lost.
  if (thread.writer.timeline.is_worker) thread.writer.outermost().activity = Activities::unrecorded;
  thread.openmp.locks.clear();
  thread.polls = {};
}

void Process::lose_sight_of_all(Time time) {
  std::erase_if(living_, [](const Thread* thread) { return thread->stopped != trace::never; });
  for (Thread* thread : living_) lose_sight(*thread, time);
}

// Only the threads that make a call during a pause record its two ends.
void Process::pause(Thread& thread, Time time) {
  if (!std::exchange(is_paused_, true)) {
    std::vector<Thread*> outside;
    std::ranges::copy_if(living_, std::back_inserter(outside),
                         [](const Thread* each) { return !each->is_blind && !each->writer.is_in_any(); });
    lose_sight_of_all(time);
    for (Thread* each : outside) each->sleeps_through_pause = each->is_blind;
  }
  thread.sleeps_through_pause = false;
}

void Process::resume(Thread& thread, Time time) {
  if (std::exchange(is_paused_, false)) {
    visible_since_ = time;
    for (Thread* each : living_) {
      if (std::exchange(each->sleeps_through_pause, false) && each->regain_sight(time) &&
          each->writer.timeline.is_worker)
        each->writer.make_worker();
    }
  }
  if (thread.is_blind && !thread.is_overwritten) thread.regain_sight(time);
}

void Process::end_threads(Time end_of_trace) {
  if (!has_ended()) end_ = end_of_trace;
  for (const Thread& thread : threads) end_ = std::max(end_, thread.writer.timeline.end);
  first().is_first = true;
  for (Thread& thread : threads) {
    Timeline& timeline = thread.writer.timeline;
    const Time end = timeline.is_first ? end_ : std::min(thread.stopped, end_);
    const std::size_t segment = timeline.segments.size();
    if (thread.is_blind) {
      thread.writer.append(end, Activities::unrecorded);
      continue;
    }
    thread.writer.cut_before(end);
    if (thread.writer.innermost().activity == Activities::idle && segment < timeline.segments.size())
      timeline.add_wait(segment, until_fork, {end, first().thread});
  }
}

}  // namespace hpctrace::analysis::waits
