// Slices and polls. This runs for nearly every record, on a core that the job could use.
#include "collector/summary/fold.hpp"
#include "core/ring/ring.hpp"

namespace hpctrace::summary {
namespace {

constexpr std::size_t most_rows = 1 << 16;
constexpr std::uint32_t deepest = 1024;

bool is_task(const Form* form) { return form != nullptr && form->is(omp::task_enter, omp::implicit_task_enter); }

}  // namespace

[[gnu::always_inline]] inline RowId Fold::row_of(const Form& form, std::uint32_t variant, std::uint64_t site,
                                                 RowId parent) {
  const std::uint64_t key = Row::key(form.id, variant, site, parent);
  const RowId* known = row_ids_.find(key);
  return known != nullptr ? *known : add_row({form.id, variant, site, parent}, key);
}

RowId Fold::row_of_instant(const Form& form, Values values, RowId parent) {
  const RowId row = row_of(form, 0, form.site(values.scalars), parent);
  ++totals.rows[row].count;
  return row;
}

[[gnu::noinline]] RowId Fold::add_row(Row row, std::uint64_t key) {
  std::vector<Row>& rows = totals.rows;
  // Recursive tasks would make an endless chain.
  for (RowId outer = row.parent; outer != no_row && row.site != 0; outer = rows[outer].parent) {
    if (std::tie(rows[outer].type, rows[outer].variant, rows[outer].site) == std::tie(row.type, row.variant, row.site))
      return row_ids_[key] = outer;
  }
  // A full table goes on counting by name.
  if (rows.size() >= most_rows) {
    row.site = row.parent = 0;
    key = row.key();
    if (const RowId* known = row_ids_.find(key)) return *known;
  }
  rows.push_back(std::move(row));
  return row_ids_[key] = static_cast<RowId>(rows.size() - 1);
}

[[gnu::always_inline]] inline void Fold::push(Thread& thread, const Form& form, Ticks time,
                                              const std::uint64_t* scalars, RowId row) {
  constexpr std::size_t half = max_scalar_fields / 2;
  ++totals.rows[row].count;
  if (thread.depth + 2 >= thread.slices.size()) [[unlikely]] {
    if (thread.depth >= deepest) return static_cast<void>(++thread.too_deep);
    thread.slices.resize(thread.depth + 3);
  }
  thread.advance(time);
  const Slice& outer = thread.slices[thread.depth];
  Slice& slice = thread.slices[++thread.depth];
  slice.type = form.id;
  // What MPI itself waits for is part of its call.
  const bool inherits = form.part == Part::unchanged || (form.part == Part::device && outer.part == Part::mpi);
  slice.part = inherits ? outer.part : form.part;
  slice.row = row;
  slice.construct = outer.construct;
  slice.since = time;
  std::memcpy(slice.arguments.data(), scalars, half * sizeof *scalars);
  if (form.scalar_count > half) std::memcpy(&slice.arguments[half], scalars + half, half * sizeof *scalars);
}

[[gnu::always_inline]] inline void Fold::pop(Thread& thread, Ticks time) {
  thread.advance(time);
  const Slice& slice = thread.slices[thread.depth--];
  totals.rows[slice.row].add(time - slice.since);
}

[[gnu::always_inline]] inline void Fold::conclude(const Slice& call, const Form& exit, Ticks time,
                                                  const std::uint64_t* results) {
  if (const Form* form = forms(call.type))
    totals.traffic.conclude({*form, call.arguments.data(), call.since}, exit, time, results);
}

// Most calls have nothing nested in them, and so need no place on the stack. False if the reader's is no such call.
bool Fold::read_plain_calls(StreamReader& reader, Thread& thread, Ticks limit) {
  constexpr std::ptrdiff_t header_size = record_header_size;
  const StreamReader::Run run = reader.run();
  const RowId construct = thread.slices[thread.depth].construct;
  const char* at = run.begin;
  Ticks time = run.since;
  std::uint64_t calls = 0;
  std::uint64_t in_mpi = 0;
  // Of the last call. The next is likely to be from the same place.
  const Form* form = nullptr;
  const Form* exit = nullptr;
  std::uint64_t site = 0;
  Row* row = nullptr;
  std::uint64_t ticks = 0;
  for (; run.end - at >= 2 * header_size; ++calls) {
    const auto first = load<std::uint64_t>(at);
    const auto id = static_cast<EventId>(first);
    const bool is_same = form != nullptr && form->id == id;
    const Form* next = is_same ? form : forms.known(id);
    if (!is_same && (next == nullptr || !next->is_plain_call)) break;
    const Form* next_exit = is_same ? exit : forms.known(static_cast<EventId>(id + 1));
    Scalars& arguments = reader.history.row(id);
    const char* end = read_scalars(at + header_size, run.end, first, *next, arguments);
    if (end == nullptr || run.end - end < header_size || next_exit == nullptr || next_exit->variable_count != 0) break;
    const auto second = load<std::uint64_t>(end);
    const Ticks left = time + (first >> 32) + (second >> 32);
    if (static_cast<EventId>(second) != id + 1 || left >= limit) break;
    Scalars& results = reader.history.row(static_cast<EventId>(id + 1));
    end = read_scalars(end + header_size, run.end, second, *next_exit, results);
    if (end == nullptr) break;

    if (!is_same || site != next->site(arguments.data())) {
      form = next;
      exit = next_exit;
      site = form->site(arguments.data());
      const RowId found = row_of(*form, 0, site, construct);
      row = &totals.rows[found];
    }
    ticks = second >> 32;
    ++row->count;
    row->add(ticks);
    if (form->part == Part::mpi) in_mpi += ticks;
    if (form->moves_data)
      totals.traffic.conclude({*form, arguments.data(), time + (first >> 32)}, *exit, left, results.data());
    at = end;
    time = left;
  }
  if (calls == 0) return false;
  thread.advance(time);
  thread.parts[index_of(thread.part())] -= in_mpi;
  thread.parts[index_of(Part::mpi)] += in_mpi;
  Slice& last = thread.slices[thread.depth + 1];
  last.type = form->id;
  last.part = form->part != Part::unchanged ? form->part : thread.part();
  last.row = static_cast<RowId>(row - totals.rows.data());
  last.since = Ticks{count(time) - ticks};
  reader.go_on({at, run.end, time}, 2 * calls);
  return true;
}

// Folds the cursor's record, and all others before `limit`.
void Fold::read(Cursor& cursor, Ticks limit) {
  StreamReader& reader = cursor.reader;
  do {
    const Form& form = reader.form();
    Thread* thread = cursor.thread;
    const Ticks time = reader.time();
    if (thread == nullptr || !thread->is_of_program || time < thread->last || form.is(core::lost_enter)) [[unlikely]] {
      add_event(cursor);
    } else if (form.shape == Shape::instant) {
      add_instant(cursor, form, time);
    } else if (form.shape == Shape::exit) {
      leave(*thread, form, time, reader.scalars());
    } else if (form.is_plain_call && read_plain_calls(reader, *thread, limit)) {
      continue;
    } else {
      enter(thread_of_stream(cursor.stream), *thread, form, time, reader.values());
    }
    reader.advance();
  } while (reader.time() < limit);
}

void Fold::enter(std::uint32_t number, Thread& thread, const Form& form, Ticks time, Values values) {
  const std::uint64_t subject = values.scalars[0];
  auto variant = static_cast<std::uint32_t>(form.variant(values.scalars));
  RowId parent = thread.slices[thread.depth].construct;
  if (form.is(omp::implicit_task_enter, omp::team_enter)) {
    const auto team = std::ranges::find(totals.teams, subject, &Totals::Team::id);
    // libgomp runs the teams of a league one after another, on the thread that began it.
    if (values.scalars[1] != 0 && (team == totals.teams.end() || team->primary != number)) {
      end_slices(thread, 0, time);
      make_worker(thread);
    }
    parent = team != totals.teams.end() ? team->row : no_row;
  } else if (form.is(omp::task_enter)) {
    const RowId* made = totals.tasks.find(subject);
    parent = made != nullptr ? *made : no_row;
  } else if (form.is_named()) {
    variant = std::min(variant, Totals::most_regions + 1);
    note_work(time);
  } else if (form.is(omp::parallel_enter, omp::teams_enter)) {
    note_work(time);
  } else if (form.meaning.begins_world || form.meaning.ends_world) {
    totals.uses_mpi = true;
    (form.meaning.ends_world ? totals.finalizing : totals.initializing) = time;
    mark(time);
  } else if (form.meaning.aborts) {
    totals.is_aborting = true;
  }
  if (form.is_mpi() && form.variable_count > 0) thread.requests = values.variables[0];

  const RowId row = row_of(form, variant, form.site(values.scalars), parent);
  const std::uint32_t depth = thread.depth;
  push(thread, form, time, values.scalars, row);
  if (thread.depth == depth) return;
  if (form.is_openmp()) thread.slices[thread.depth].construct = row;
  if (form.is(omp::parallel_enter, omp::teams_enter)) totals.teams.push_back({subject, row, number});
  if (form.meaning.begins_world) totals.init_row = row;
}

void Fold::leave(Thread& thread, const Form& form, Ticks time, const std::uint64_t* scalars) {
  if (form.meaning.ends_world) totals.finalized = true;
  if (thread.too_deep > 0) return static_cast<void>(--thread.too_deep);
  // It looks no further than the running task: an untied one may have begun the slice on another thread.
  std::uint32_t depth = thread.depth;
  for (; depth > 0; --depth) {
    const Slice& open = thread.slices[depth];
    if (open.type + 1 == form.id && (!form.is_named() || open.arguments[0] == scalars[0])) break;
    if (is_task(forms(open.type))) return;
  }
  if (depth == 0) return;
  if (depth == thread.depth && !form.is(omp::parallel_exit, omp::teams_exit)) [[likely]] {
    pop(thread, time);
  } else {
    end_slices(thread, depth - 1, time);
  }
  if (form.moves_data) conclude(thread.slices[depth], form, time, scalars);
  if (form.is_named() || form.is(omp::parallel_exit, omp::teams_exit)) note_work(time);
  if (form.is(omp::task_exit)) {
    const auto [task, status] = Values{scalars}.as<omp::task_exit>();
    if (status != omp::TaskStatus::suspended && status != omp::TaskStatus::yielded) totals.tasks.erase(task);
  }
  if (form.meaning.begins_world && totals.initialized == Ticks{}) totals.initialized = time;
  if (form.meaning.begins_world || form.meaning.ends_world) mark(time);
}

// libomp reports the end of a worker's last barrier only when its next region starts, so a region ends its workers'.
void Fold::end_slices(Thread& thread, std::uint32_t depth, Ticks time) {
  thread.too_deep = 0;
  while (thread.depth > depth) {
    const Slice& slice = thread.slices[thread.depth];
    pop(thread, std::max(time, thread.last));
    const Form* form = forms(slice.type);
    if (form == nullptr || !form->is(omp::parallel_enter, omp::teams_enter)) continue;
    const std::uint64_t id = slice.arguments[0];
    if (std::erase_if(totals.teams, [id](const Totals::Team& team) { return team.id == id; }) == 0) continue;
    for (auto& [number, worker] : totals.threads) {
      if (&worker != &thread && worker.is_worker && worker.depth > 0 && worker.slices[1].arguments[0] == id)
        end_slices(worker, 0, time);
    }
  }
}

void Fold::make_worker(Thread& thread) {
  if (std::exchange(thread.is_worker, true)) return;
  if (thread.slices.front().part == Part::work) thread.slices.front().part = Part::idle;
  // Its core was there, and unused, before the runtime made it. Not so if it replaces another.
  if (thread.last == thread.born && !totals.has_stopped_worker) backdate(thread, totals.visible_since, Part::idle);
}

void Fold::note_work(Ticks time) {
  if (totals.first_work == Ticks{}) mark(totals.first_work = time);
  totals.last_work = std::max(totals.last_work, time);
}

void Fold::add_device_work(const Form& form, Values values) {
  if (!form.is(gpu::activity)) return;
  const auto activity = values.as<gpu::activity>();
  const RowId row = row_of(form, std::min(activity.region, Totals::most_regions + 1), activity.site, no_row);
  const auto length = static_cast<double>(activity.end - activity.begin);
  ++totals.rows[row].count;
  totals.rows[row].add(static_cast<std::uint64_t>(length / totals.tick_length()));
}

// A run of polls counts as time in MPI as a whole, unless there is work between them.
void Fold::add_polls(Thread& thread, const Form& form, Ticks time, Values values, std::uint64_t position) {
  const auto polls = values.as<pmpi::failed_polls>();
  const auto busy = static_cast<std::uint64_t>(polls.busy.count());
  const RowId id = row_of(form, checksum(polls.function), polls.site, thread.slices[thread.depth].construct);
  Row& row = totals.rows[id];
  if (row.function.empty()) {
    row.function = polls.function;
    row.is_local_query = mpi::meaning_of(row.function).is_local_query;
  }
  const std::uint64_t mean = busy / std::max<std::uint64_t>(polls.count, 1);
  row.count += polls.count;
  row.ticks += busy;
  row.longest = std::max(row.longest, mean);
  row.durations.add(mean, polls.count);
  totals.failed_polls += polls.count;

  Thread::PollRun& run = thread.polls;
  if (run.next_event != position || position == 0) run = {.since = time};
  run.next_event = position + 1;
  run.until = std::max(run.until, time + static_cast<std::uint64_t>(polls.span.count()));
  if (row.is_local_query || thread.part() != Part::work) return;
  run.count += polls.count;
  run.busy += busy;
  const std::uint64_t span = std::max(run.until, run.since) - run.since;
  const std::uint64_t between = span - std::min(run.busy, span);
  constexpr double least_work = 5000;  // In nanoseconds.
  const bool only_polls =
      static_cast<double>(between) * totals.tick_length() < least_work * static_cast<double>(run.count);
  const std::uint64_t in_mpi = only_polls ? span : span - between;
  const std::uint64_t more = in_mpi - std::exchange(run.in_mpi, in_mpi);
  thread.between_polls += span - in_mpi - std::exchange(run.in_work, span - in_mpi);
  thread.parts[index_of(Part::work)] -= more;
  thread.parts[index_of(Part::mpi)] += more;
}

}  // namespace hpctrace::summary
