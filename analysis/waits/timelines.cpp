#include "analysis/waits/timelines.hpp"

#include "analysis/waits/helpers.hpp"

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
    if (type.is(pmpi::unrecorded)) kind = Kind::hidden_call;
  } else if (type.is_slice(gpu::operation_enter)) {
    kind = Kind::device_operation;
  } else if (type.is_user_region()) {
    kind = Kind::user_region;
  } else if (!type.is_mpi()) {
    kind = type.rules.is_named || type.waits_for_device ? Kind::labelled : Kind::library_call;
  } else if (type.is_slice(pmpi::polling_enter)) {
    kind = Kind::polling;
  } else if (const mpi::Meaning& meaning = mpi::meaning_of(type.stem); !meaning.is_local_query) {
    // As the end of some work, a local query would say little about it.
    kind = meaning.begins_world ? Kind::mpi_init : meaning.ends_world ? Kind::mpi_finalize : Kind::mpi_call;
  }
}

void Timelines::add(const Event& event) {
  const Form& form = forms_[*event.type];
  if (form.kind == Kind::device_operation) [[unlikely]]
    return devices_of(event.rank).add_operation(event);
  Thread* known = threads_[ThreadId{event.rank, event.thread}.key()];
  Thread& thread = known != nullptr ? *known : start_thread(event);
  TimelineWriter& writer = thread.writer;
  Process& process = thread.process;
  if (form.kind == Kind::core) return process.add_core(thread, event);
  if (thread.is_blind && (event.type->shape == Shape::instant || !thread.regain_sight(event.time))) [[unlikely]]
    return;
  const bool enters = event.type->shape == Shape::enter;
  if (form.kind == Kind::library_call) return add_library_call(thread, event);
  if (form.kind == Kind::labelled) return add_labelled(thread, event);
  thread.is_known_to_program = true;
  switch (form.kind) {
    case Kind::mpi_init:
    case Kind::mpi_finalize: add_mpi_limit(thread, event, form.kind); [[fallthrough]];
    case Kind::mpi_call: return enters ? writer.enter_call(event, names_.of(event)) : writer.leave(event);
    case Kind::openmp:
      if (form.construct == Construct::region) thread.limits.note_work(event.time);
      return process.openmp.add(event, form.construct, writer, thread.openmp);
    case Kind::user_region:
      thread.limits.note_work(event.time);
      if (!enters) return writer.leave_region(event);
      return writer.enter_region(event, run.activities.phase_named(event.label, event.time, process.phases));
    case Kind::polling:
      if (!enters) thread.between_polls += thread.polls.end(event.time, writer, run.activities);
      thread.polls = {event.time};
      return;
    case Kind::failed_polls: return thread.polls.add(event, names_);
    case Kind::hidden_call: return process.add_hidden_call(event);
    default:
      if (event.as<omp::thread_begin>().kind == omp::ThreadKind::worker) writer.make_worker();
  }
}

// Each process numbers its threads on from its first.
Timelines::Thread& Timelines::start_thread(const Event& event) {
  Processes& processes = ranks_[event.rank];
  // A gap at the trace's very start comes before the process's own first event.
  if (processes.empty() && event.thread != 0 && event.is(core::overwritten, core::lost_enter)) {
    Event earlier = event;
    earlier.thread = 0;
    start_thread(earlier);
  }
  auto process = processes.upper_bound(event.thread);
  if (event.is(core::process_start) || process == processes.begin()) {
    process = processes.try_emplace(event.thread, run, names_).first;
  } else {
    do {
      --process;
    } while (process != processes.begin() && process->second.has_ended());
  }
  return *(threads_[ThreadId{event.rank, event.thread}.key()] = &process->second.start_thread(event));
}

void Timelines::add_mpi_limit(Thread& thread, const Event& event, Kind kind) {
  Call& call = kind == Kind::mpi_init ? thread.process.initialization : thread.process.finalization;
  thread.process.uses_mpi = true;
  if (event.type->shape == Shape::enter) {
    call = {.type = event.type, .thread = event.thread, .site = event.site, .enter = event.time};
    return;
  }
  call.exit = event.time;
  if (kind == Kind::mpi_init) main_threads_.try_emplace(event.rank, &thread.writer.timeline);
  if (kind == Kind::mpi_finalize && call.type != nullptr) finalizations_[event.rank] = call;
}

// What MPI itself calls is part of its call, and the same goes for a wait for a device.
void Timelines::add_library_call(Thread& thread, const Event& event) {
  if (thread.writer.is_in_mpi() || thread.writer.is_in_device_wait()) return;
  const Process& process = thread.process;
  const bool is_outside = process.initialization.exit == trace::never || process.finalization.enter != trace::never;
  (is_outside ? thread.wrapped_limits : thread.limits).note_work(event.time);
  if (event.type->shape == Shape::enter) return thread.writer.enter_construct(event, names_.of(event));
  if (is_outside) thread.wrapped_outside += event.time - thread.writer.timeline.end;
  thread.writer.leave(event);
}

// What a wait for a device calls in turn is part of it, and so keeps the program's label.
void Timelines::add_labelled(Thread& thread, const Event& event) {
  TimelineWriter& writer = thread.writer;
  if (event.is(gpu::launch_enter, gpu::sync_enter)) devices_of(event.rank).add_launch(event);
  if (writer.is_in_mpi()) return;
  thread.limits.note_work(event.time);
  if (event.is(kokkos::kernel_enter, gpu::launch_enter)) thread.is_known_to_program = true;
  const bool was_waiting = writer.is_in_device_wait();
  if (event.type->shape == Shape::enter) {
    if (!was_waiting) writer.enter_construct(event, names_.of_labelled(event));
    return;
  }
  const std::size_t segment = writer.timeline.segments.size();
  writer.leave(event);
  if (was_waiting && segment < writer.timeline.segments.size())
    devices_of(event.rank).add_wait(writer.timeline, segment);
}

void Timelines::finish_rank(Processes& processes, RunLimits& limits) {
  for (auto& [number, process] : processes) process.end_threads(pass_.overview.integrity.end);
  mark_helpers(processes, run.activities);
  const Timeline* earlier = nullptr;
  for (auto& [number, process] : processes) {
    Timeline& first = process.first();
    if (first.is_helper) continue;
    if (earlier != nullptr) first.parent = earlier->thread;
    earlier = &first;
    pass_.overview.is_partial = pass_.overview.is_partial || process.is_partial;
    limits.first = std::min(limits.first, first.begin());
    limits.first_initialized = std::min(limits.first_initialized, process.initialization.exit);
    for (const Thread& thread : process.threads) {
      if (thread.writer.timeline.is_helper) continue;
      limits.include(thread.limits);
      // MPI's libraries make a few such calls as they are loaded.
      if (thread.wrapped_outside >= (first.end - first.begin()) / 100) limits.include(thread.wrapped_limits);
    }
    if (process.is_left_out()) continue;
    limits.last_finalization = std::max(limits.last_finalization, std::min(process.finalization.enter, first.end));
    if (pass_.selection.has_rank(first.thread.rank)) run.unseen.include(process.unseen);
  }
}

void Timelines::finish() {
  for (auto& [rank, devices] : devices_) devices.finish(pass_.overview.integrity.end);
  RunLimits limits;
  for (auto& [number, processes] : ranks_) finish_rank(processes, limits);
  limits = pass_.workers.all_reduce(limits, std::mem_fn(&RunLimits::include));
  run.begin = limits.begin();
  run.end = limits.end();
  run.unseen = pass_.workers.all_reduce(run.unseen, std::mem_fn(&Unseen::include));
  pass_.overview.is_partial = pass_.workers.any(pass_.overview.is_partial);
}

}  // namespace hpctrace::analysis::waits
