#include "output/html/timeline.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/events/mpi_meanings.hpp"

namespace hpctrace::output::html {
namespace {

// With the limits on labels and tables, these keep a page under 20 MB even if every number is long.
constexpr Stretch::Limits limits_of_whole{.slices = 200'000, .messages = 25'000, .bins = 200'000};
constexpr Stretch::Limits limits_of_close_up{.slices = 10'000, .messages = 2'000, .bins = 20'000};
constexpr std::size_t most_counters = 48;
constexpr std::size_t longest_thread_name = 48;

}  // namespace

Timeline::Timeline(const trace::Catalog& catalog, const analysis::Report& report, const analysis::Selection& selection)
    : end_(selection.clip(report.integrity.end)),
      plan_(report, selection),
      labels_(catalog),
      plain_work_(labels_.find("the program's own code", trace::unknown_site, Colour::work)),
      unrecorded_(labels_.find("not recorded", trace::unknown_site, Colour::unrecorded)) {
  for (const auto& [runtime, name] : {std::pair(Runtime::openmp, "OpenMP"), {Runtime::mpi, "MPI"}}) {
    for (const int rank : report.integrity.unseen_ranks(runtime)) {
      unseen_[rank] = labels_.find(fmt::format("the program's own code, or {} that was not seen", name),
                                   trace::unknown_site, Colour::unrecorded);
    }
  }
  for (const auto [first, last] : plan_.groups)
    rows_.push_back({.thread = {.rank = first}, .begin = selection.from, .end = end_, .last_rank = last, .threads = 0});
  stretches_.emplace_back(selection.from, end_, limits_of_whole);
  for (const analysis::Finding& finding : report.findings) {
    if (!finding.worst) continue;
    // Wider than what a click shows, so that there is room to look around.
    const Time margin = std::max<Time>(finding.worst->length(), std::chrono::microseconds(10));
    stretches_.emplace_back(std::clamp(finding.worst->begin - margin, selection.from, end_),
                            std::clamp(finding.worst->end + margin, selection.from, end_), limits_of_close_up);
  }
}

void Timeline::enter(const trace::Event& event) {
  if (is_gap_of_rank(event)) set_unrecorded(event.rank, event.time, true);
  Thread* thread = advance({event.rank, event.thread}, event.time);
  if (thread == nullptr) return;
  thread->has_stopped = false;
  if (!event.type->is_core()) thread->is_unrecorded = thread->is_overwritten = false;
  // Its thread_begin may have been overwritten.
  if (const auto task = event.get_if<omp::implicit_task_enter>(); task && task->omp_thread > 0) make_worker(*thread);
  thread->open.push_back({.begin = event.time,
                          .row = thread->row.value_or(0),
                          .label = labels_.find(event.label, event.site, handling_[*event.type].colour),
                          .level = static_cast<std::uint32_t>(thread->open.size())});
}

void Timeline::leave(const SliceEnd& end) {
  Thread* thread = advance(end.thread, end.time);
  if (thread == nullptr) return;
  thread->open.back().begin = end.true_begin;
  thread->open.back().end = end.true_end;
  if (thread->row) {
    for (Stretch& stretch : stretches_) stretch.add(thread->open.back());
  }
  thread->open.pop_back();
}

void Timeline::instant(const trace::Event& event) {
  if (!event.type->is_core() && !event.is(user::counter, user::thread_name, pmpi::failed_polls, omp::thread_begin))
    return;
  Thread* thread = advance({event.rank, event.thread}, event.time);
  if (thread == nullptr) return;
  if (event.is(pmpi::failed_polls)) name_polls(event, *thread);
  if (const auto begin = event.get_if<omp::thread_begin>(); begin && begin->kind == omp::ThreadKind::worker)
    make_worker(*thread);
  if (event.is(core::overwritten, user::counter)) thread->is_overwritten = event.is(core::overwritten);
  if (event.is(core::thread_stop, core::process_end)) thread->has_stopped = true;
  if (event.is(core::recording_paused, core::recording_resumed))
    set_unrecorded(event.rank, event.time, event.is(core::recording_paused));
  if (!thread->row) return;
  if (event.is(user::counter)) add_counter(event);
  if (const auto name = event.get_if<user::thread_name>())
    rows_[*thread->row].name = name->text.substr(0, longest_thread_name);
}

void Timeline::add(const Arrow& arrow) {
  const std::optional<RowId> from = threads_[arrow.from.thread].row;
  const std::optional<RowId> to = threads_[arrow.to.thread].row;
  if (!from || !to) return;
  const Message message{arrow.from.time, arrow.to.time, *from, *to, arrow.bytes, arrow.tag};
  for (Stretch& stretch : stretches_) stretch.add(message);
}

void Timeline::finish() {
  std::set<int> stopped_ranks;
  for (auto& [id, thread] : threads_) {
    if (id.thread == 0 && thread.has_stopped) stopped_ranks.insert(id.rank);
    if (thread.is_shown() && !thread.has_stopped && !stopped_ranks.contains(id.rank)) account(thread, end_);
  }
  for (Stretch& stretch : stretches_) stretch.finish();
}

// Null for a thread that no row shows.
Timeline::Thread* Timeline::advance(ThreadId id, Time time) {
  Thread& thread = threads_[id];
  if (!thread.is_shown()) [[unlikely]] {
    give_rows(id, time, thread);
    if (!thread.is_shown()) return nullptr;
  }
  account(thread, time);
  return &thread;
}

void Timeline::give_rows(ThreadId id, Time time, Thread& thread) {
  thread.accounted = time;
  thread.outside = unseen_.contains(id.rank) ? unseen_[id.rank] : plain_work_;
  thread.group = plan_.group_of(id.rank);
  if (thread.group) ++rows_[*thread.group].threads;
  if (plan_.detailed_ranks.contains(id.rank) && rows_.size() < plan_.groups.size() + RowPlan::most_rows) {
    thread.row = rows_.size();
    rows_.push_back({.thread = id, .begin = time, .end = time, .outside = thread.outside});
  } else if (thread.group || plan_.detailed_ranks.contains(id.rank)) {
    lacks_threads_ = true;
  }
}

void Timeline::make_worker(Thread& thread) {
  thread.outside.reset();
  if (thread.row) rows_[*thread.row].outside.reset();
}

void Timeline::account(Thread& thread, Time until) {
  if (until <= thread.accounted) return;
  const Time since = std::exchange(thread.accounted, until);
  if (thread.row) rows_[*thread.row].end = until;
  const bool is_gap = thread.open.empty() && (thread.is_unrecorded || thread.is_overwritten);
  if (thread.open.empty() && !thread.outside && !is_gap) return;
  const LabelId label = is_gap ? unrecorded_ : thread.open.empty() ? *thread.outside : thread.open.back().label;
  for (Stretch& stretch : stretches_) {
    if (thread.group) stretch.add_piece(*thread.group, since, until, label, labels_.colour(label));
    if (!thread.row) continue;
    stretch.add_piece(*thread.row, since, until, label, labels_.colour(label));
    if (is_gap) stretch.add(Slice{.begin = since, .end = until, .row = *thread.row, .label = label});
  }
}

// Without this, time that the trace does not show would be drawn as work.
void Timeline::set_unrecorded(int rank, Time time, bool is_unrecorded) {
  for (auto at = threads_.from({.rank = rank}); at != threads_.end() && at->first.rank == rank; ++at) {
    Thread& thread = at->second;
    if (!thread.is_shown() || thread.has_stopped) continue;
    account(thread, time);
    thread.is_unrecorded = is_unrecorded;
  }
}

// Polls with work between them are not waiting, and neither are calls to the clock.
void Timeline::name_polls(const trace::Event& event, Thread& thread) {
  if (thread.open.empty() || labels_.colour(thread.open.back().label) == Colour::waiting) return;
  const auto polls = event.as<pmpi::failed_polls>();
  const std::string function(polls.function);
  constexpr Time least_work = std::chrono::microseconds(1);  // Between two polls, as for the report's waits.
  const bool spins = mpi::meaning_of(function).role != mpi::Role::clock &&
                     (polls.span - polls.busy) / least_work < static_cast<std::int64_t>(polls.count);
  thread.open.back().label = spins ? labels_.find("polling with " + function, event.site, Colour::waiting)
                                   : labels_.find("work between calls to " + function, event.site, Colour::work);
}

void Timeline::add_counter(const trace::Event& event) {
  const auto [name, value] = event.as<user::counter>();
  if (!std::isfinite(value)) return;
  const std::pair key(std::string(name), event.rank);
  if (counters_.size() < most_counters || counters_.contains(key)) return counters_[key].add(event.time, value);
  lacks_counters_ = true;
}

}  // namespace hpctrace::output::html
