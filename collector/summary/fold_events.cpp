// Definitions, samples, and the events that begin or end no slice.
#include "collector/summary/fold.hpp"
#include "core/ring/ring.hpp"

namespace hpctrace::summary {
namespace {

constexpr std::size_t most_marks = 16;
constexpr std::size_t most_held_locks = 64;
constexpr std::size_t most_live_tasks = 1 << 20;
constexpr std::size_t most_sample_rows = 1 << 15;

std::uint64_t ticks_in(std::chrono::nanoseconds duration) { return static_cast<std::uint64_t>(duration.count()); }

}  // namespace

void Fold::define(const Form& form, Ticks time, Values values) {
  if (form.is_mpi() && !form.is(pmpi::constants)) return totals.traffic.define(form, time, values);
  switch (form.declared) {
    case core::schema.id: return;
    case core::process_start.id: {
      const auto start = values.as<core::process_start>();
      totals.started = {Ticks{start.ticks}, start.monotonic_time};
      if (Thread& first = totals.threads[0]; !first.is_seen) start_thread(first, time);
      break;
    }
    case core::process_end.id: totals.ended = time; break;
    case core::world.id: totals.uses_mpi = true; break;
    case core::finalized.id: totals.finalized = true; break;
    case user::region_name.id:
      if (values.as<user::region_name>().region > Totals::most_regions) return;
      break;
    case sampling::numbered.id: {
      const auto [stream, number] = values.as<sampling::numbered>();
      totals.numbered[stream] = number;
      if (const auto early = totals.threads.find(thread_of_stream(stream));
          is_unnumbered(stream) && early != totals.threads.end()) {
        totals.threads[number].use += std::exchange(early->second.use, {});
        early->second.has_stopped = true;
      }
      return;
    }
    default: break;
  }
  totals.definitions.add(form, time, values);
}

void Fold::add_instant(Cursor& cursor, const Form& form, Ticks time) {
  const std::uint32_t number = thread_of_stream(cursor.stream);
  const Values values = cursor.reader.values();
  Thread& thread = *cursor.thread;
  const Slice& open = thread.slices[thread.depth];
  switch (form.declared) {
    case pmpi::failed_polls.id: return add_polls(thread, form, time, values, cursor.reader.position);
    case pmpi::request_started.id:
      if (const Form* call = thread.depth > 0 ? forms(open.type) : nullptr)
        totals.traffic.start({*call, open.arguments.data(), open.since}, values.scalars[0]);
      return;
    case pmpi::request_completed.id:
      return totals.traffic.complete(thread.depth > 0 ? open.since : time, values.as<pmpi::request_completed>());
    case pmpi::unrecorded.id: {
      using enum pmpi::Traffic;
      const pmpi::Traffic kind = values.as<pmpi::unrecorded>().kind;
      if (!totals.is_paused && (kind == send || kind == receive || kind == collective)) totals.hides_calls = true;
      totals.traffic.has_lost_order = true;
      return;
    }
    case omp::task_create.id: {
      const RowId row = row_of_instant(form, values, open.construct);
      if (totals.tasks.size() >= most_live_tasks) totals.tasks = {};
      totals.tasks[values.scalars[0]] = row;
      return;
    }
    case omp::lock_acquired.id:
      if (thread.locks.size() >= most_held_locks) thread.locks.erase(thread.locks.begin());
      std::copy_n(values.scalars, form.scalar_count, thread.locks.emplace_back().begin());
      return;
    case omp::lock_released.id:
      std::erase_if(thread.locks, [&](const Scalars& held) {
        return Values{held.data()}.as<omp::lock_acquired>().lock == values.as<omp::lock_released>().lock;
      });
      return;
    case omp::thread_begin.id:
      if (values.as<omp::thread_begin>().kind == omp::ThreadKind::worker) make_worker(thread);
      return;
    case core::thread_origin.id: {
      const auto [parent, age] = values.as<core::thread_origin>();
      if (number == 0 || thread.last != thread.born) return;
      const auto origin = totals.threads.find(static_cast<std::uint32_t>(parent));
      const Ticks born{count(time) - std::min(count(time), ticks_in(age))};
      thread.is_from_mpi = origin != totals.threads.end()
                               ? origin->second.is_from_mpi || origin->second.was_in_mpi(born)
                               : totals.uses_mpi && (totals.initialized == Ticks{} || born < totals.initialized);
      // Whether it has worked since then shows only with its first slice: it may be a worker.
      const Ticks since = std::max(born, totals.visible_since);
      if (since < thread.born) thread.born = thread.last = since;
      if (parent > 0 && origin != totals.threads.end()) thread.core_since = origin->second.born;
      return;
    }
    case core::thread_stop.id:
      if (number == 0) return;
      end_slices(thread, 0, time);
      thread.advance(time);
      thread.has_stopped = true;
      thread.has_busy_parent = totals.threads[0].last > thread.born;
      if (thread.is_worker) totals.has_stopped_worker = true;
      return;
    case core::buffer_wait.id: totals.held_up += values.scalars[0]; return;
    case core::recording_paused.id: end_slices(thread, 0, time); return set_paused(true, time);
    case core::recording_resumed.id: return set_paused(false, time);
    case core::note.id: return totals.definitions.add(form, time, values);
    default: return;
  }
}

void Fold::add_sample(std::uint32_t stream, const Form& form, Values values) {
  const auto numbered = totals.numbered.find(stream);
  Thread& thread = totals.threads[numbered != totals.numbered.end() ? numbered->second : thread_of_stream(stream)];
  ThreadUse& use = thread.use;
  const bool is_work = thread.part() == Part::work;
  const auto add_to_row = [&](std::uint64_t site, unsigned traits, std::uint64_t ticks) {
    if (!is_work || site == 0) return;
    if (!thread.is_seen && stream != sample_stream + unnumbered) traits |= SampleRow::of_silent_thread;
    if (totals.samples.size() >= most_sample_rows && totals.samples.find(key_of(site, traits)) == nullptr) site = 0;
    SampleRow& row = totals.samples[key_of(site, traits)];
    row = {site, static_cast<std::uint8_t>(traits), row.count + 1, row.ticks + ticks};
  };
  switch (form.declared) {
    case sampling::sample.id: {
      const auto [site, cpu_time, run_queue, cpu] = values.as<sampling::sample>();
      ++use.samples;
      use.cpu += ticks_in(cpu_time);
      use.run_queue += ticks_in(run_queue);
      if (is_work) use.work += ticks_in(cpu_time);
      if (is_work) use.work_run_queue += ticks_in(run_queue);
      if (cpu >= 0 && cpu <= INT16_MAX) use.cpus.insert(cpu);
      return add_to_row(site, 0, ticks_in(cpu_time));
    }
    case sampling::blocked.id: {
      const auto [site, duration, kind] = values.as<sampling::blocked>();
      const bool is_io = kind == sampling::Blocking::file_io;
      use.blocked += ticks_in(duration);
      if (is_work && is_io) use.io_blocked += ticks_in(duration);
      return add_to_row(site, SampleRow::is_blocked | (is_io ? SampleRow::is_file_io : 0), ticks_in(duration));
    }
    case sampling::usage.id: {
      const auto [resident, read, written] = values.as<sampling::usage>();
      totals.resident_bytes = resident;
      totals.usage.resident_bytes = std::max(totals.usage.resident_bytes, resident);
      totals.usage.read_bytes = read;
      totals.usage.written_bytes = written;
      return;
    }
    case sampling::affinity.id: use.allowed_cpus = values.as<sampling::affinity>().cpus; return;
    case sampling::missed.id: use.missed_samples += values.as<sampling::missed>().samples; return;
    case sampling::counter.id: {
      const auto [increase, counter] = values.as<sampling::counter>();
      use.counters[std::string(counter)] += increase;
      return;
    }
    default: return;
  }
}

void Fold::start_thread(Thread& thread, Ticks time) {
  thread.is_seen = true;
  thread.has_stopped = false;
  thread.born = thread.last = time;
  if (totals.is_paused) thread.slices.front().part = Part::unrecorded;
}

// For a thread that has done nothing yet.
void Fold::backdate(Thread& thread, Ticks born, Part part) {
  born = std::max(born, thread.core_since);
  if (born >= thread.born) return;
  thread.parts.at(index_of(part)) += thread.born - born;
  thread.marks = {{thread.born, thread.parts}};
  Ticks time = totals.course.origin;
  for (Sums& point : totals.course.points) {
    time = time + totals.course.step;
    if (time > born) point.parts.at(index_of(part)) += std::min(time, thread.born) - born;
  }
  thread.born = born;
}

// Only the threads that make a call during a pause record its two ends.
void Fold::set_paused(bool is_paused, Ticks time) {
  if (std::exchange(totals.is_paused, is_paused) == is_paused) return;
  totals.was_paused = true;
  if (!is_paused) totals.visible_since = time;
  for (auto& [number, thread] : totals.threads) {
    if (!thread.is_seen || thread.has_stopped) continue;
    thread.advance(std::max(time, thread.last));
    Part part = thread.is_worker ? Part::idle : Part::work;
    for (Slice& slice : std::span(thread.slices).first(thread.depth + 1)) {
      const Form* form = &slice != thread.slices.data() ? forms(slice.type) : nullptr;
      if (form != nullptr && form->part != Part::unchanged) part = form->part;
      slice.part = is_paused ? Part::unrecorded : part;
    }
  }
}

void Fold::lose(std::uint32_t stream, Thread* thread, Ticks time, std::uint64_t events) {
  const bool is_crowded = totals.lost.size() >= Totals::most_regions;
  totals.lost[is_crowded ? Totals::merged_threads : thread_of_stream(stream)] += events;
  if (is_sample_stream(stream)) return;
  totals.traffic.has_lost_order = true;
  if (thread == nullptr) return;
  end_slices(*thread, 0, thread->last);
  thread->parts[index_of(Part::unrecorded)] += time - std::exchange(thread->last, time);
  thread->locks.clear();
}

void Fold::mark(Ticks time) {
  for (auto& [number, thread] : totals.threads) {
    if (thread.is_seen && !thread.has_stopped && thread.marks.size() < most_marks)
      thread.marks.push_back({std::max(time, thread.last), thread.parts_at(std::max(time, thread.last))});
  }
}

}  // namespace hpctrace::summary
