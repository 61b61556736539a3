#include "trace/symbols/assembler.hpp"

#include <fmt/format.h>

#include "core/events/mpi_meanings.hpp"
#include "core/format/correlation.hpp"
#include "trace/model/construct_name.hpp"

namespace hpctrace::trace {
namespace {

void locate(Event& event, SiteResolver::Resolved where) {
  event.site = where.site;
  event.path = where.path;
}

}  // namespace

Assembler::Handling::Handling(const Type& type)
    : label(type.find(region_label_field)), correlation(correlation_field(type)) {
  if (type.is_core()) special = type.is(core::lost_enter, core::recording_paused) ? Special::gap : Special::core;
  if (type.is_mpi() && mpi::meaning_of(type.stem).aborts) special = Special::abort;
  if (type.is_mpi() && mpi::meaning_of(type.stem).ends_world) special = Special::finalize;
  if (type.is(omp::barrier_enter)) special = Special::barrier;
  if (type.rules.is_named) special = Special::user_region;
  if (type.is(user::region_name)) special = Special::region_name;
  if (type.is_slice(omp::parallel_enter, omp::teams_enter)) special = Special::region;
  if (type.is(omp::implicit_task_enter, omp::team_enter)) special = Special::member;
  if (type.is_slice(omp::task_enter)) special = Special::task;
  if (type.is(omp::task_create)) special = Special::task_create;
  if (type.provider == stacks::provider || type.is(sampling::numbered)) special = Special::definition;
}

Assembler::Assembler(Catalog& catalog, Symbolizer& symbolizer, int rank, Integrity& integrity)
    : catalog_(catalog), sites_(catalog, symbolizer), rank_(rank), integrity_(integrity) {
  integrity_.ranks.insert(rank);
}

Assembler::Thread& Assembler::thread(std::uint32_t number) {
  Thread& found = threads_[number];
  found.number = number;
  return found;
}

void Assembler::add(Thread& thread, const Type& type, Time time, Values values, EventSink& sink) {
  Event event{.type = &type,
              .time = time,
              .rank = rank_,
              .thread = thread.number,
              .label = {},
              .context = {},
              .values = values};
  if (type.shape == Shape::exit) {
    if (handling_[type].special == Special::finalize) [[unlikely]]
      note_finalized();
    // One without a beginning is late, or its beginning was not recorded.
    const std::size_t depth = thread.slices.depth_ended_by(type, values);
    if (depth == 0) return;
    if (depth < thread.slices.depth()) end_slices_down_to(depth, thread, time, sink);
    return leave(thread, event, sink);
  }

  const Handling& handling = handling_[type];
  if (handling.special >= Special::region_name) [[unlikely]] {
    if (handling.special == Special::definition) return;
    if (handling.special == Special::gap) end_slices_down_to(0, thread, time, sink);
    if (handling.special == Special::abort) is_aborting_ = true;
    end_user_regions(event, thread, sink);
    if (type.is(core::overwritten)) thread.was_overwritten = true;
    take_note(event);
  }
  // A sample is of no slice: its stream only happens to be read between their events.
  event.site = thread.details.empty() || type.source == Source::sampling ? unknown_site : thread.details.back().site;
  if (type.site != nullptr) locate(event, sites_.resolve(event.bits(type.site), type, event.site));
  if (type.shape == Shape::enter) return enter(thread, handling, event, sink);
  if (handling.special == Special::task_create)
    task_origins_[event.as<omp::task_create>().task] = {event.site, event.path};
  emit(event, sink);
}

void Assembler::enter(Thread& thread, const Handling& handling, Event& event, EventSink& sink) {
  const Type& type = *event.type;
  std::uint64_t subject = event.values.scalars[0];
  if (handling.correlation != nullptr) {
    subject = ++wrapped_calls_;
    event.values = with_correlation(event.values, *handling.correlation, subject, correlated_);
  }
  if (handling.special == Special::region) {
    Region& region = regions_[subject];
    region.origin = {event.site, event.path};
    region.primary = &thread;
  } else if (handling.special == Special::member) {
    const auto region = regions_.find(subject);
    // libgomp runs the teams of a league one after another, on the thread that began it.
    const bool is_worker =
        event.values.scalars[1] != 0 && (region == regions_.end() || region->second.primary != &thread);
    if (is_worker) end_slices_down_to(0, thread, event.time, sink);
    if (region != regions_.end()) {
      locate(event, region->second.origin);
      if (is_worker) region->second.workers.push_back(&thread);
    }
  } else if (handling.special == Special::task) {
    const auto created = task_origins_.find(subject);
    locate(event, created != task_origins_.end() ? created->second : SiteResolver::Resolved{});
  }
  thread.slices.push(type, event.values);
  thread.details.push_back({event.site, subject});
  if (handling.special == Special::barrier && has_gaps_ && !regions_.contains(thread.slices.context().parallel)) {
    // Only a worker's last barrier has no site.
    const auto [kind, site] = event.as<omp::barrier_enter>();
    if (site == 0 && (kind == omp::BarrierKind::join_barrier || kind == omp::BarrierKind::implicit_barrier))
      thread.open_ended = thread.slices.depth();
  }
  event.depth = static_cast<std::uint32_t>(thread.slices.depth());
  event.context = thread.slices.context();
  event.label = type.is_openmp() ? openmp_label(event) : type.stem;
  if (handling.special == Special::gap) {
    event.label = gap_label(thread, subject);
  } else if (handling.special == Special::user_region) {
    event.label = region_label(handling, event);
  }
  emit(event, sink);
}

void Assembler::leave(Thread& thread, Event& event, EventSink& sink) {
  const Handling& handling = handling_[*event.type];
  const Special special = handling.special;
  const std::uint64_t subject = thread.details.back().subject;
  if (handling.correlation != nullptr)
    event.values = with_correlation(event.values, *handling.correlation, subject, correlated_);
  event.depth = static_cast<std::uint32_t>(thread.slices.depth());
  thread.slices.pop();
  thread.details.pop_back();
  if (thread.open_ended == event.depth) thread.open_ended = 0;
  if (special == Special::region) {
    if (const auto region = regions_.extract(subject)) {
      for (Thread* worker : region.mapped().workers) {
        if (!worker->details.empty() && worker->details.front().subject == subject)
          end_slices_down_to(0, *worker, event.time, sink);
      }
    }
  } else if (special == Special::task) {
    const omp::TaskStatus status = event.as<omp::task_exit>().status;
    if (status != omp::TaskStatus::suspended && status != omp::TaskStatus::yielded) task_origins_.erase(subject);
  }
  emit(event, sink);
}

void Assembler::end_slices_down_to(std::size_t depth, Thread& thread, Time time, EventSink& sink) {
  static constexpr std::array<std::string_view, max_variable_fields> blanks{};
  while (thread.slices.depth() > depth) {
    const Type& enter = *thread.slices.top().type;
    const Type* exit = catalog_.exit_of(enter);
    if (exit == nullptr) {
      thread.slices.pop();
      thread.details.pop_back();
      continue;
    }
    // The call's outcome is not known, and must not read as success.
    Scalars scalars{};
    scalars[0] = enter.is_openmp() || enter.rules.is_named ? thread.details.back().subject : UINT32_MAX;
    Event event{.type = exit,
                .time = time,
                .rank = rank_,
                .thread = thread.number,
                .label = {},
                .context = {},
                .values = {scalars.data(), blanks.data()}};
    leave(thread, event, sink);
  }
}

// A region that the program left open ends with its thread or process. After an abort it shows where that came.
void Assembler::end_user_regions(const Event& cause, Thread& thread, EventSink& sink) {
  const auto end_on = [&](Thread& ending) {
    end_slices_down_to(ending.slices.depth_below_user_regions(), ending, cause.time, sink);
  };
  if (cause.is(core::thread_stop)) end_on(thread);
  if (!cause.is(core::process_end) || is_aborting_) return;
  for (auto& [number, each] : threads_) end_on(each);
}

// However the process then leaves, it has done its part. Older traces tell of this only by MPI_Finalize's exit.
void Assembler::note_finalized() {
  if (!integrity_.is_running) integrity_.unfinished_ranks.erase(rank_);
}

void Assembler::foresee(const Event& definition) {
  sites_.define(definition);
  if (definition.is(core::world)) has_world_ = true;
  // A device's kernel gets its name only once it has run.
  if (const auto name = definition.get_if<user::region_name>()) region_names_[name->region] = name->text;
}

void Assembler::take_note(const Event& event) {
  integrity_.note(event);
  if (const auto start = event.get_if<core::process_start>()) {
    integrity_.unfinished_ranks.insert(rank_);
    if (!has_world_) integrity_.world_size = std::max(integrity_.world_size, start->launched_ranks);
    if (integrity_.program.empty()) integrity_.program = start->program;
  } else if (event.is(core::process_end)) {
    if (!is_aborting_) integrity_.unfinished_ranks.erase(rank_);
  } else if (event.is(core::finalized)) {
    note_finalized();
  } else if (const auto world = event.get_if<core::world>()) {
    integrity_.world_size = std::max(integrity_.world_size, world->world_size);
  } else if (event.is(core::module)) {
    sites_.load(event);
  } else if (const auto name = event.get_if<user::region_name>()) {
    region_names_[name->region] = name->text;
  } else if (const auto note = event.get_if<core::note>()) {
    integrity_.notes.emplace(note->text);
  } else if (event.is(core::recording_paused)) {
    integrity_.notes.emplace("recording was paused for part of the run.");
  } else if (event.is(core::overwritten)) {
    integrity_.notes.emplace(overwritten_note);
  } else if (const auto filter = event.get_if<core::filter>()) {
    if (filter->rank_left_out != 0) integrity_.left_out_ranks.insert(rank_);
    if (!filter->include.empty()) integrity_.notes.insert(fmt::format("only {} was recorded.", filter->include));
    if (!filter->exclude.empty()) integrity_.notes.insert(fmt::format("{} was left out.", filter->exclude));
  }
}

std::string_view Assembler::openmp_label(const Event& event) {
  const std::uint64_t key = std::uint64_t{event.site} << 32 | (event.type->index + 1) << 8 | event.variant();
  const auto [entry, is_new] = labels_.try_emplace(key);
  if (is_new) entry->second = construct_name(event) + " " + catalog_.site(event.site).brief();
  return entry->second;
}

std::string_view Assembler::gap_label(Thread& thread, std::uint64_t events) {
  has_gaps_ = true;
  const char* fate = std::exchange(thread.was_overwritten, false) ? "overwritten" : "lost";
  return labels_[0] = events == 0 ? "not recorded" : fmt::format("{} events {}", events, fate);
}

std::string_view Assembler::region_label(const Handling& handling, const Event& event) {
  if (handling.label != nullptr) return event.text(handling.label);
  const auto [entry, is_new] = region_names_.try_emplace(event.values.scalars[0]);
  if (is_new) entry->second = fmt::format("region {}", entry->first);  // Its definition was lost.
  return entry->second;
}

void Assembler::emit(const Event& event, EventSink& sink) {
  ++integrity_.events;
  sink.add(event);
}

}  // namespace hpctrace::trace
