#include "analysis/waits/timeline_builder.hpp"

#include "trace/matching/blind_spots.hpp"
#include "trace/model/construct_name.hpp"
#include "trace/model/whole_rank_gap.hpp"

namespace hpctrace::analysis::waits {
namespace {

using OpenMp = OpenMpForm::Kind;

// These take no time to speak of, and as the end of some work they would say little about it.
bool is_local_query(std::string_view function) {
  return function == "MPI_Wtime" || function == "MPI_Wtick" || function == "MPI_Comm_rank" ||
         function == "MPI_Comm_size" || function.starts_with("MPI_Get_count");
}

}  // namespace

TimelineBuilder::Form::Form(const trace::Type& type)
    : openmp(type),
      variant(type.is_openmp() ? type.find("kind") : nullptr),
      team_place(type.find(type.stem == "team" ? "team" : "omp_thread")) {
  const bool is_slice = type.shape != Shape::instant;
  if (type.is_core()) {
    kind = Kind::core;
  } else if (type.is_openmp()) {
    if (is_slice || openmp.kind != OpenMp::other) kind = Kind::openmp;
    if (type.name == "thread_begin") kind = Kind::thread_begin;
  } else if (!is_slice) {
    if (type.is_mpi() && type.name == "failed_polls") kind = Kind::failed_polls;
  } else if (!type.is_mpi()) {
    kind = type.rules.is_user_region ? Kind::user_region : Kind::library_call;
  } else if (!is_local_query(type.stem)) {
    kind = type.stem == "polling"                                      ? Kind::polling
           : type.stem == "MPI_Init" || type.stem == "MPI_Init_thread" ? Kind::mpi_init
           : type.stem == "MPI_Finalize"                               ? Kind::mpi_finalize
                                                                       : Kind::mpi_call;
  }
}

TimelineBuilder::TimelineBuilder(Run& run)
    : run_(run),
      idle_(run.activities.add(Activity::Kind::call, Part::idle, "idle", trace::unknown_site)),
      last_work_(run.activities.add(Activity::Kind::before_call, Part::work, "end", trace::unknown_site)) {}

void TimelineBuilder::add(const Event& event) {
  const Form& form = forms_[*event.type];
  if (form.kind == Form::Kind::ignored) return;
  Thread& thread = thread_of(event);
  if (form.kind == Form::Kind::core) return add_core(thread, event);
  if (thread.is_blind) [[unlikely]] {
    if (thread.rank->is_paused || thread.rank->is_left_out || event.type->shape == Shape::instant) return;
    append(thread, event.time, Activities::unrecorded);
    thread.is_blind = false;
  }
  switch (form.kind) {
    case Form::Kind::thread_begin:
      if (event.label_of(form.variant) == "worker") make_worker(thread);
      return;
    case Form::Kind::polling: return add_polling(thread, event);
    case Form::Kind::failed_polls: return add_failed_polls(thread, event);
    case Form::Kind::openmp: return add_openmp(thread, event, form);
    case Form::Kind::user_region: note_limits(thread, event, form); return add_user_region(thread, event);
    case Form::Kind::mpi_call: break;
    default: note_limits(thread, event, form);
  }
  if (event.type->shape == Shape::enter) return enter(thread, event, form);
  leave(thread, event);
}

TimelineBuilder::Thread& TimelineBuilder::thread_of(const Event& event) {
  Thread& thread = threads_[{event.rank, event.thread}];
  if (thread.timeline == nullptr) [[unlikely]]
    start_thread(thread, event);
  return thread;
}

void TimelineBuilder::start_thread(Thread& thread, const Event& event) {
  Rank& rank = ranks_[event.rank];
  if (rank.threads.empty()) rank.visible_since = event.time;
  rank.threads.push_back(&thread);
  thread.rank = &rank;
  thread.timeline = &run_.add({event.rank, event.thread});
  thread.timeline->first_of_rank = rank.threads.front()->timeline->thread;
  thread.timeline->end = event.time;
  thread.is_blind = rank.is_paused || rank.is_left_out;
  // It may be a worker, whose time between regions cannot be told from work.
  if (rank.hides_regions && rank.threads.size() > 1) thread.frames.front().is_work = false;
}

// A worker counts from its rank's start: its core was there, and unused, before the runtime made the thread.
void TimelineBuilder::make_worker(Thread& thread) {
  Timeline& timeline = *thread.timeline;
  if (timeline.segments.size() == 0) timeline.end = std::min(timeline.end, thread.rank->visible_since);
  timeline.is_worker = true;
  thread.frames.front() = {.activity = idle_, .is_work = false};
}

void TimelineBuilder::add_core(Thread& thread, const Event& event) {
  const std::string& name = event.type->name;
  Rank& rank = *thread.rank;
  const auto lose_all = [&] {
    for (Thread* each : rank.threads) lose_sight(*each, event.time);
  };
  if (name == "process_end") {
    rank.end = event.time;
  } else if (name == "thread_stop") {
    thread.stopped = event.time;
  } else if (name == "recording_paused") {
    rank.is_paused = true;
    lose_all();
  } else if (name == "recording_resumed") {
    rank.is_paused = false;
    rank.visible_since = event.time;
    if (!thread.is_blind || rank.is_left_out) return;
    append(thread, event.time, Activities::unrecorded);
    thread.is_blind = false;
  } else if (name == "lost_enter" && event.label == trace::whole_rank_gap) {
    lose_all();
  } else if (name == "lost_enter" || name == "overwritten") {
    lose_sight(thread, event.time);
  } else if (name == "filter") {
    limits_.is_partial = true;
    rank.hides_regions = !filter_records(event, "parallel", "parallel", "openmp") ||
                         !filter_records(event, "implicit_task", "parallel", "openmp");
    rank.hides_tasks = !filter_records(event, "task", "tasks", "openmp");
    rank.is_left_out = event.bits("rank_left_out") != 0;
    if (rank.is_left_out) lose_all();
  }
}

void TimelineBuilder::lose_sight(Thread& thread, Time time) {
  limits_.is_partial = true;
  if (!thread.is_blind) cut_before(thread, time, Activities::unrecorded);
  thread.is_blind = true;
  thread.frames.resize(1);
  // A worker may be in a region whose beginning is lost.
  if (thread.timeline->is_worker) thread.frames.front().activity = Activities::unrecorded;
  thread.locks.clear();
  thread.polls = {};
  thread.rank->openmp = {};
  for (Thread* each : thread.rank->threads) each->scopes.clear();
}

void TimelineBuilder::note_limits(Thread& thread, const Event& event, const Form& form) {
  const bool enters = event.type->shape == Shape::enter;
  if (form.kind == Form::Kind::mpi_init) {
    if (!enters) limits_.first_initialized = std::min(limits_.first_initialized, event.time);
  } else if (form.kind != Form::Kind::mpi_finalize) {
    limits_.first_work = std::min(limits_.first_work, event.time);
    limits_.last_work_end = std::max(limits_.last_work_end, event.time);
  } else if (Call& call = thread.rank->finalization; enters) {
    call = {.type = event.type, .thread = event.thread, .site = event.site, .enter = event.time};
  } else if (call.type != nullptr) {
    call.exit = event.time;
    finalizations_[event.rank] = call;
  }
}

void TimelineBuilder::enter(Thread& thread, const Event& event, const Form& form) {
  const Names names = names_of(event, form);
  const bool is_mpi = event.type->is_mpi();
  if (is_mpi) {
    cut(thread, event.time, names.before);
  } else {
    cut_before(thread, event.time, names.before);
  }
  while (thread.frames.size() > 1 && thread.frames.back().depth >= event.depth) thread.frames.pop_back();
  const bool is_work = !is_mpi && run_.activities[names.inside].part == Part::work;
  const PhaseId phase = thread.frames.back().phase;
  Frame& frame = thread.frames.emplace_back();
  frame.depth = event.depth;
  frame.activity = names.inside;
  frame.phase = phase;
  frame.is_work = is_work;
}

inline void TimelineBuilder::leave(Thread& thread, const Event& event) {
  if (thread.frames.size() == 1 || thread.frames.back().depth < event.depth) return;
  cut(thread, event.time, thread.frames.back().activity);
  while (thread.frames.size() > 1 && thread.frames.back().depth >= event.depth) thread.frames.pop_back();
}

void TimelineBuilder::add_user_region(Thread& thread, const Event& event) {
  Frame frame = thread.frames.back();
  if (!frame.is_work) {
    cut(thread, event.time, frame.activity);
  } else if (event.time > thread.timeline->end) {
    append(thread, event.time, run_.activities.in_phase(last_work_, frame.phase));
    ++thread.unnamed;
  }
  while (thread.frames.size() > 1 && thread.frames.back().depth >= event.depth) thread.frames.pop_back();
  if (event.type->shape == Shape::exit) return;
  frame = thread.frames.back();
  frame.depth = event.depth;
  frame.phase = run_.activities.phase_named(event.label, event.time, thread.rank->phases);
  thread.frames.push_back(frame);
}

// The trace has only the sum of a run of failed polls. It is put at the run's end, next to the poll that succeeds.
void TimelineBuilder::add_polling(Thread& thread, const Event& event) {
  constexpr Time least_work = std::chrono::microseconds(1);
  const Polls polls = std::exchange(thread.polls, {.names = {}, .since = event.time});
  if (event.type->shape == Shape::enter || polls.count == 0 || !thread.frames.back().is_work) return;
  const Time span = std::max(event.time - polls.since, Time{});
  const Time between = span - std::min(polls.busy, span);
  const bool only_polls = static_cast<std::uint64_t>(between / least_work) < polls.count;
  cut(thread, only_polls ? polls.since : polls.since + between, polls.names.before);
  append(thread, event.time, run_.activities.in_phase(polls.names.inside, thread.frames.back().phase));
}

void TimelineBuilder::add_failed_polls(Thread& thread, const Event& event) {
  const std::string_view function = event.text("function");
  Polls& polls = thread.polls;
  if (is_local_query(function)) return;
  if (polls.count == 0) polls.names = call_names(std::string(function), event.site);
  polls.count += event.bits("count");
  polls.busy = std::min(polls.busy + trace::duration_of(event.bits("busy")), trace::duration_of(UINT64_MAX));
}

void TimelineBuilder::add_openmp(Thread& thread, const Event& event, const Form& form) {
  Timeline& timeline = *thread.timeline;
  const OpenMp kind = form.openmp.kind;
  const Shape shape = event.type->shape;
  const PhaseId phase = thread.frames.back().phase;
  const std::size_t segment = timeline.segments.size();
  if (shape == Shape::instant) {
    add_lock(thread, event, form);
  } else if (shape == Shape::exit) {
    leave(thread, event);
  } else if (kind == OpenMp::member && event.depth == 1 && event.bits(form.team_place) != 0) {
    // Its sleep takes the name of the region that ends it, since a slow start delays that region.
    if (!timeline.is_worker) make_worker(thread);
    if (thread.frames.front().activity == idle_) thread.frames.front().activity = names_of(event, form).before;
    enter(thread, event, form);
    make_worker(thread);
  } else if (kind != OpenMp::taskgroup) {
    enter(thread, event, form);
    // It may be running tasks that the trace does not show.
    if (thread.rank->hides_tasks && form.openmp.synchronises() && kind != OpenMp::lock_wait)
      thread.frames.back().activity = Activities::unrecorded;
  }
  if (kind == OpenMp::other) return;
  if (kind == OpenMp::region) note_limits(thread, event, form);

  const auto outcome = thread.rank->openmp.add(event, form.openmp, timeline.thread, phase, thread.scopes);
  if (shape == Shape::enter && (kind == OpenMp::member || kind == OpenMp::task))
    thread.frames.back().phase = outcome.phase;
  if (outcome.release.time == Time::min() || timeline.segments.size() == segment) return;
  const Part part = run_.activities[timeline.segments[segment].activity].part;
  if (part == (outcome.kind == until_fork ? Part::idle : Part::openmp))
    timeline.add_stall(segment, outcome.kind, outcome.release);
}

// Work under a lock is named after the line that took it.
void TimelineBuilder::add_lock(Thread& thread, const Event& event, const Form& form) {
  constexpr std::size_t most_held = 64;
  const std::uint64_t lock = event.bits(form.openmp.subject);
  if (form.openmp.kind == OpenMp::lock_acquired) {
    const Names names = names_of(event, form);
    cut_before(thread, event.time, names.before);
    if (thread.locks.size() == most_held) thread.locks.erase(thread.locks.begin());
    thread.locks.emplace_back(lock, names.inside);
  } else if (form.openmp.kind == OpenMp::lock_released) {
    const auto held = std::ranges::find(thread.locks, lock, [](const auto& entry) { return entry.first; });
    if (held == thread.locks.end()) return;
    cut(thread, event.time, held->second);
    thread.locks.erase(held);
  }
}

inline void TimelineBuilder::cut(Thread& thread, Time time, ActivityId work) {
  const Frame& frame = thread.frames.back();
  auto& segments = thread.timeline->segments;
  for (; thread.unnamed > 0; --thread.unnamed) {
    ActivityId& activity = segments.edit(segments.size() - thread.unnamed).activity;
    activity = run_.activities.in_phase(work, run_.activities[activity].phase);
  }
  append(thread, time, run_.activities.in_phase(frame.is_work ? work : frame.activity, frame.phase));
}

// Work is named after the construct around it, or else after what comes next.
inline void TimelineBuilder::cut_before(Thread& thread, Time time, ActivityId next) {
  const ActivityId around = thread.frames.back().activity;
  cut(thread, time, around != Activities::unrecorded ? around : next != Activities::unrecorded ? next : last_work_);
}

inline void TimelineBuilder::append(Thread& thread, Time time, ActivityId activity) {
  Timeline& timeline = *thread.timeline;
  if (time > timeline.end) timeline.segments.push_back({std::exchange(timeline.end, time), activity});
}

inline TimelineBuilder::Names TimelineBuilder::names_of(const Event& event, const Form& form) {
  const std::uint64_t variant = event.bits(form.variant) & 0xff;
  Names& names = names_[std::uint64_t{event.site} << 32 | std::uint64_t{event.type->index} << 8 | variant];
  if (names.inside == Activities::unrecorded) [[unlikely]]
    names = make_names(event, form);
  return names;
}

TimelineBuilder::Names TimelineBuilder::make_names(const Event& event, const Form& form) {
  using Kind = Activity::Kind;
  if (event.type->is_mpi()) return call_names(event.type->stem, event.site);
  const auto add = [&](Kind kind, Part part, const std::string& name) {
    return run_.activities.add(kind, part, name, event.site);
  };
  if (form.openmp.kind == OpenMp::member)
    return {add(Kind::call, Part::idle, "worker_start"), add(Kind::construct, Part::work, "parallel")};
  const std::string name = event.type->is_openmp() ? trace::construct_name(event) : event.type->stem;
  const bool is_runtime = form.openmp.synchronises() || form.openmp.kind == OpenMp::region;
  return {add(Kind::before_call, Part::work, name),
          is_runtime ? add(Kind::call, Part::openmp, name) : add(Kind::construct, Part::work, name)};
}

TimelineBuilder::Names TimelineBuilder::call_names(const std::string& name, SiteId site) {
  return {run_.activities.add(Activity::Kind::before_call, Part::work, name, site),
          run_.activities.add(Activity::Kind::call, Part::mpi, name, site)};
}

void TimelineBuilder::Limits::include(const Limits& other) {
  first = std::min(first, other.first);
  first_initialized = std::min(first_initialized, other.first_initialized);
  first_work = std::min(first_work, other.first_work);
  last_work_end = std::max(last_work_end, other.last_work_end);
  last_finalization = std::max(last_finalization, other.last_finalization);
  is_partial = is_partial || other.is_partial;
}

void TimelineBuilder::finish(const trace::Integrity& integrity, trace::Workers& workers) {
  for (auto& [number, rank] : ranks_) {
    Time end = rank.end == trace::never ? integrity.end : rank.end;
    for (const Thread* thread : rank.threads) end = std::max(end, thread->timeline->end);
    for (Thread* thread : rank.threads) {
      Timeline& timeline = *thread->timeline;
      const bool lives_on = timeline.is_worker || thread == rank.threads.front();
      const Time own_end = lives_on ? end : std::min(thread->stopped, end);
      const bool is_idle = !thread->is_blind && thread->frames.back().activity == idle_;
      const std::size_t segment = timeline.segments.size();
      if (thread->is_blind) {
        append(*thread, own_end, Activities::unrecorded);
      } else {
        cut_before(*thread, own_end, Activities::unrecorded);
      }
      if (is_idle && segment < timeline.segments.size())
        timeline.add_stall(segment, until_fork, {end, timeline.first_of_rank});
      limits_.first = std::min(limits_.first, timeline.begin());
    }
    if (!rank.is_left_out)
      limits_.last_finalization = std::max(limits_.last_finalization, std::min(rank.finalization.enter, end));
  }
  limits_ = workers.all_reduce(limits_, std::mem_fn(&Limits::include));
  run_.end = std::max(limits_.last_finalization, limits_.last_work_end);
  run_.begin =
      std::min(limits_.first_initialized == trace::never ? limits_.first
                                                         : std::min(limits_.first_initialized, limits_.first_work),
               run_.end);
}

}  // namespace hpctrace::analysis::waits
