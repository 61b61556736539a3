#include "analysis/waits/timelines.hpp"

#include "core/events/core.hpp"
#include "trace/matching/blind_spots.hpp"
#include "trace/model/whole_rank_gap.hpp"

namespace hpctrace::analysis::waits {

using openmp::Construct;

Timelines::Form::Form(const trace::Type& type) : construct(openmp::construct_of(type)) {
  const bool is_slice = type.shape != Shape::instant;
  if (type.is_core()) {
    kind = Kind::core;
  } else if (type.is_openmp()) {
    if (is_slice || construct != Construct::other) kind = Kind::openmp;
    if (type.is(omp::thread_begin)) kind = Kind::thread_begin;
  } else if (!is_slice) {
    if (type.is(pmpi::failed_polls)) kind = Kind::failed_polls;
  } else if (!type.is_mpi()) {
    kind = type.rules.is_user_region ? Kind::user_region : Kind::library_call;
  } else if (type.is_slice(pmpi::polling_enter)) {
    kind = Kind::polling;
  } else if (const mpi::Meaning& meaning = mpi::meaning_of(type.stem); !meaning.is_local_query) {
    // As the end of some work, a local query would say little about it.
    kind = meaning.begins_world ? Kind::mpi_init : meaning.ends_world ? Kind::mpi_finalize : Kind::mpi_call;
  }
}

void Timelines::add(const Event& event) {
  const Form& form = forms_[*event.type];
  Thread* known = threads_[ThreadId{event.rank, event.thread}.key()];
  Thread& thread = known != nullptr ? *known : start_thread(event);
  TimelineWriter& writer = thread.writer;
  if (form.kind == Kind::core) return add_core(thread, event);
  if (thread.is_blind) [[unlikely]] {
    if (thread.rank.is_paused || thread.rank.is_left_out || event.type->shape == Shape::instant) return;
    writer.append(event.time, Activities::unrecorded);
    thread.is_blind = false;
  }
  const bool enters = event.type->shape == Shape::enter;
  switch (form.kind) {
    case Kind::mpi_init:
    case Kind::mpi_finalize: add_mpi_limit(thread.rank, event, form.kind); [[fallthrough]];
    case Kind::mpi_call: return enters ? writer.enter_call(event, names_.of(event)) : writer.leave(event);
    case Kind::openmp:
      if (form.construct == Construct::region) limits_.note_work(event.time);
      return thread.rank.openmp.add(event, form.construct, writer, thread.openmp);
    case Kind::library_call:
      limits_.note_work(event.time);
      return enters ? writer.enter_construct(event, names_.of(event)) : writer.leave(event);
    case Kind::user_region:
      limits_.note_work(event.time);
      if (!enters) return writer.leave_region(event);
      return writer.enter_region(event, run.activities.phase_named(event.label, event.time, thread.rank.phases));
    case Kind::polling:
      if (!enters) thread.polls.end(event.time, writer, run.activities);
      thread.polls = {event.time};
      return;
    case Kind::failed_polls: return thread.polls.add(event, names_);
    default:
      if (event.as<omp::thread_begin>().kind == omp::ThreadKind::worker)
        writer.make_worker(thread.rank.openmp.workers_since);
  }
}

Timelines::Thread& Timelines::start_thread(const Event& event) {
  Rank& rank = ranks_.try_emplace(event.rank, Rank{{run.activities, names_}}).first->second;
  if (rank.threads.empty()) rank.openmp.workers_since = event.time;
  Timeline& timeline = run.add({event.rank, event.thread});
  Thread& thread = rank.threads.emplace_back(Thread{{timeline, run.activities}, rank});
  timeline.first_of_rank = rank.threads.front().writer.timeline.thread;
  timeline.end = event.time;
  thread.is_blind = rank.is_paused || rank.is_left_out;
  // It may be a worker, whose time between regions cannot be told from work.
  if (rank.hides_regions && rank.threads.size() > 1) thread.writer.outermost().is_work = false;
  return *(threads_[timeline.thread.key()] = &thread);
}

void Timelines::add_core(Thread& thread, const Event& event) {
  Rank& rank = thread.rank;
  const auto lose_all = [&] {
    for (Thread& each : rank.threads) lose_sight(each, event.time);
  };
  if (event.is(core::process_end)) {
    rank.end = event.time;
  } else if (event.is(core::thread_stop)) {
    thread.stopped = event.time;
  } else if (event.is(core::recording_paused)) {
    rank.is_paused = true;
    lose_all();
  } else if (event.is(core::recording_resumed)) {
    rank.is_paused = false;
    rank.openmp.workers_since = event.time;
    if (!thread.is_blind || rank.is_left_out) return;
    thread.writer.append(event.time, Activities::unrecorded);
    thread.is_blind = false;
  } else if (event.is(core::lost_enter) && event.label == trace::whole_rank_gap) {
    lose_all();
  } else if (event.is(core::lost_enter, core::overwritten)) {
    lose_sight(thread, event.time);
  } else if (const auto filter = event.get_if<core::filter>()) {
    const auto hides = [&](const Declaration& enter) {
      const std::string_view name = enter.name;
      return !filter_records(event, name.substr(0, name.rfind('_')), enter.group, "openmp");
    };
    is_partial_ = true;
    rank.hides_regions = hides(omp::parallel_enter) || hides(omp::implicit_task_enter);
    rank.openmp.hides_tasks = hides(omp::task_enter);
    rank.is_left_out = filter->rank_left_out != 0;
    if (rank.is_left_out) lose_all();
  }
}

void Timelines::lose_sight(Thread& thread, Time time) {
  is_partial_ = true;
  if (!thread.is_blind) thread.writer.cut_before(time);
  thread.is_blind = true;
  thread.writer.forget_frames();
  // A worker may be in a region whose beginning is lost.
  if (thread.writer.timeline.is_worker) thread.writer.outermost().activity = Activities::unrecorded;
  thread.openmp.locks.clear();
  thread.polls = {};
  thread.rank.openmp.forget();
  for (Thread& each : thread.rank.threads) each.openmp.scopes.clear();
}

void Timelines::add_mpi_limit(Rank& rank, const Event& event, Kind kind) {
  const bool enters = event.type->shape == Shape::enter;
  if (kind == Kind::mpi_init) {
    if (!enters) limits_.first_initialized = std::min(limits_.first_initialized, event.time);
  } else if (Call& call = rank.finalization; enters) {
    call = {.type = event.type, .thread = event.thread, .site = event.site, .enter = event.time};
  } else if (call.type != nullptr) {
    call.exit = event.time;
    finalizations_[event.rank] = call;
  }
}

void Timelines::end_thread(Thread& thread, Time end_of_rank) {
  Timeline& timeline = thread.writer.timeline;
  const bool lives_on = timeline.is_worker || timeline.thread == timeline.first_of_rank;
  const Time end = lives_on ? end_of_rank : std::min(thread.stopped, end_of_rank);
  if (thread.is_blind) return thread.writer.append(end, Activities::unrecorded);
  const std::size_t segment = timeline.segments.size();
  thread.writer.cut_before(end);
  if (thread.writer.innermost().activity == Activities::idle && segment < timeline.segments.size())
    timeline.add_wait(segment, until_fork, {end, timeline.first_of_rank});
}

void Timelines::finish() {
  for (auto& [number, rank] : ranks_) {
    Time end = rank.end == trace::never ? pass_.overview.integrity.end : rank.end;
    for (const Thread& thread : rank.threads) end = std::max(end, thread.writer.timeline.end);
    for (Thread& thread : rank.threads) {
      end_thread(thread, end);
      limits_.first = std::min(limits_.first, thread.writer.timeline.begin());
    }
    if (!rank.is_left_out)
      limits_.last_finalization = std::max(limits_.last_finalization, std::min(rank.finalization.enter, end));
  }
  limits_ = pass_.workers.all_reduce(limits_, std::mem_fn(&RunLimits::include));
  run.begin = limits_.begin();
  run.end = limits_.end();
  pass_.overview.is_partial = pass_.workers.any(is_partial_);
}

}  // namespace hpctrace::analysis::waits
