#include "output/html/drawing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/events/mpi_meanings.hpp"
#include "core/events/sampling.hpp"
#include "output/slices/cut.hpp"

namespace hpctrace::output::html {

Drawing::Drawing(int rank, Labels::Finder& labels, State state)
    : rank_(rank),
      labels_(labels),
      state_(std::move(state)),
      unrecorded_(paint("not recorded", trace::unknown_site, Colour::unrecorded)) {}

Drawing::Drawing(int rank, Labels::Finder& labels, const trace::Integrity& known) : Drawing(rank, labels, State{}) {
  state_.own_code = paint("the program's own code", trace::unknown_site, Colour::work);
  for (const auto& [runtime, name] : {std::pair(Runtime::openmp, "OpenMP"), {Runtime::mpi, "MPI"}}) {
    const auto reasons = known.unseen.find(runtime);
    const auto names_rank = [rank](const auto& reason) { return reason.second.contains(rank); };
    if (reasons == known.unseen.end() || std::ranges::none_of(reasons->second, names_rank)) continue;
    state_.own_code = paint(fmt::format("the program's own code, or {} that was not seen", name), trace::unknown_site,
                            Colour::unrecorded);
  }
}

void Drawing::draw_on(std::vector<Stretch*> stretches, HeatRow* heat) {
  stretches_ = std::move(stretches);
  heat_ = heat;
  for (Stretch* stretch : stretches_) {
    for (const auto& [counter, value] : state_.counters) stretch->add(counter, {stretch->begin, value, value, value});
  }
}

void Drawing::add(const trace::Event& event) {
  if (event.type->shape == Shape::enter) return enter(event);
  if (event.type->shape == Shape::exit) return close(thread_of(event), event.depth, event.time);
  if (event.is(sampling::sample, sampling::blocked, sampling::usage, sampling::counter)) return add_sampled(event);
  if (event.type->is_core() || event.is(user::counter, user::thread_name, pmpi::failed_polls, omp::thread_begin))
    instant(event);
}

Drawing::State Drawing::advance(Time time) {
  State live{.threads = {}, .counters = state_.counters, .own_code = state_.own_code};
  for (auto& [number, thread] : state_.threads) {
    if (thread.has_stopped && thread.open.empty() && number != 0) continue;
    if (!thread.has_stopped) account(thread, time);
    live.threads.emplace(number, thread);
  }
  return live;
}

void Drawing::finish(Time end) {
  const auto first = state_.threads.find(0);
  const bool has_ended = first != state_.threads.end() && first->second.has_stopped;
  for (auto& [number, thread] : state_.threads) {
    if (!thread.open.empty() || (!thread.has_stopped && !has_ended)) close(thread, 0, std::max(end, thread.row.end));
  }
}

std::vector<Row> Drawing::rows() const {
  std::vector<Row> rows;
  for (const auto& [number, thread] : state_.threads) {
    rows.push_back(thread.row);
    // Such as a library's helper, which mostly sleeps. Its samples tell what it did.
    if (number != 0 && thread.row.levels == 0) rows.back().outside.reset();
  }
  return rows;
}

Drawing::Thread& Drawing::thread_of(const trace::Event& event) {
  if (latest_ != nullptr && latest_->row.thread.thread == event.thread) [[likely]]
    return *latest_;
  const auto [entry, is_new] = state_.threads.try_emplace(event.thread);
  if (is_new) entry->second.row = {{rank_, event.thread}, event.time, event.time, state_.own_code.label, {}};
  if (!event.location().is_thread()) entry->second.row.outside.reset();
  return *(latest_ = &entry->second);
}

void Drawing::enter(const trace::Event& event) {
  if (event.type->is_core() && is_gap_of_rank(event)) {
    for (auto& [number, thread] : state_.threads) {
      if (!thread.open.empty()) close(thread, 0, event.time);
    }
    set_unrecorded(event.time, true);
  }
  Thread& thread = thread_of(event);
  close(thread, event.depth, event.time);
  thread.has_stopped = false;
  if (!event.type->is_core()) thread.is_unrecorded = thread.is_overwritten = false;
  // A worker's thread_begin may have been overwritten.
  if (const auto task = event.get_if<omp::implicit_task_enter>(); task && task->omp_thread > 0)
    thread.row.outside.reset();
  thread.open.push_back(
      {event.time, paint(event.label, event.site, labels_.colour(*event.type)), event.path, event.depth});
  thread.row.levels = std::max(thread.row.levels, static_cast<std::uint32_t>(thread.open.size()));
}

void Drawing::instant(const trace::Event& event) {
  constexpr std::size_t longest_name = 256;
  Thread& thread = thread_of(event);
  account(thread, event.time);
  if (event.is(pmpi::failed_polls)) name_polls(event, thread);
  if (const auto begin = event.get_if<omp::thread_begin>(); begin && begin->kind == omp::ThreadKind::worker)
    thread.row.outside.reset();
  if (event.is(core::overwritten, user::counter)) thread.is_overwritten = event.is(core::overwritten);
  if (event.is(core::thread_stop, core::process_end)) thread.has_stopped = true;
  if (event.is(core::recording_paused, core::recording_resumed))
    set_unrecorded(event.time, event.is(core::recording_paused));
  if (const auto counter = event.get_if<user::counter>()) count(counter->counter, false, event.time, counter->value);
  if (const auto name = event.get_if<user::thread_name>()) thread.row.name = name->text.substr(0, longest_name);
}

void Drawing::add_sampled(const trace::Event& event) {
  const auto count_sampled = [&](std::string_view name, std::uint64_t value) {
    count(name, true, event.time, static_cast<double>(value));
  };
  if (const auto usage = event.get_if<sampling::usage>()) {
    count_sampled("bytes in memory", usage->resident_bytes);
    count_sampled("bytes read", usage->read_bytes);
    count_sampled("bytes written", usage->written_bytes);
  } else if (const auto perf = event.get_if<sampling::counter>()) {
    count_sampled(fmt::format("{} a sample, thread {}", perf->counter, event.thread), perf->increase);
  } else {
    Thread& thread = thread_of(event);
    thread.row.has_samples = true;
    const auto blocked = event.get_if<sampling::blocked>();
    const Time weight = blocked ? blocked->duration : event.as<sampling::sample>().cpu_time;
    for (Stretch* stretch : stretches_)
      stretch->add(thread.row.thread, Sample{event.time, weight, event.path, blocked.has_value()});
  }
}

void Drawing::close(Thread& thread, std::uint32_t from_depth, Time time) {
  account(thread, time);
  for (; !thread.open.empty() && thread.open.back().depth >= from_depth; thread.open.pop_back()) {
    const Open& open = thread.open.back();
    const auto level = static_cast<std::uint32_t>(thread.open.size() - 1);
    for (Stretch* stretch : stretches_)
      stretch->add({thread.row.thread, level, {open.begin, time, open.paint.label, open.path}});
  }
}

void Drawing::account(Thread& thread, Time until) {
  if (until <= thread.row.end) return;
  const Time since = std::exchange(thread.row.end, until);
  const bool is_gap = thread.open.empty() && (thread.is_unrecorded || thread.is_overwritten);
  const bool is_idle = thread.open.empty() && !thread.row.outside && !is_gap;
  const Paint shown = is_gap ? unrecorded_ : thread.open.empty() ? state_.own_code : thread.open.back().paint;
  if (heat_ != nullptr && thread.row.thread.location().is_thread() &&
      (thread.row.levels > 0 || thread.row.thread.thread == 0)) {
    const HeatRow::Part part = is_idle                              ? HeatRow::other
                               : shown.colour == Colour::work       ? HeatRow::work
                               : shown.colour == Colour::unrecorded ? HeatRow::unrecorded
                                                                    : HeatRow::other;
    heat_->add(since, until, part);
  }
  if (is_idle) return;
  Bin bin{.begin = since, .end = until, .longest = static_cast<float>((until - since).count()), .label = shown.label};
  bin.time[static_cast<std::size_t>(shown.colour)] = bin.longest;
  for (Stretch* stretch : stretches_) {
    stretch->add(thread.row.thread, bin);
    if (is_gap) stretch->add({thread.row.thread, 0, {since, until, shown.label}});
  }
  if (is_gap) thread.row.levels = std::max(thread.row.levels, 1U);
}

// Without this, time that the trace does not show would be drawn as work.
void Drawing::set_unrecorded(Time time, bool is_unrecorded) {
  for (auto& [number, thread] : state_.threads) {
    if (thread.has_stopped) continue;
    account(thread, time);
    thread.is_unrecorded = is_unrecorded;
  }
}

// Polls with work between them are not waiting, and neither are calls to the clock.
void Drawing::name_polls(const trace::Event& event, Thread& thread) {
  if (thread.open.empty() || thread.open.back().paint.colour == Colour::waiting) return;
  const auto polls = event.as<pmpi::failed_polls>();
  const std::string function(polls.function);
  constexpr Time least_work = std::chrono::microseconds(1);  // Between two polls, as for the report's waits.
  const bool spins = mpi::meaning_of(function).role != mpi::Role::clock &&
                     (polls.span - polls.busy) / least_work < static_cast<std::int64_t>(polls.count);
  thread.open.back().paint = spins ? paint("polling with " + function, event.site, Colour::waiting)
                                   : paint("work between calls to " + function, event.site, Colour::work);
  thread.open.back().path = event.path;
}

void Drawing::count(std::string_view name, bool is_sampled, Time time, double value) {
  if (!std::isfinite(value)) return;
  const CounterId counter{rank_, labels_.find(name, trace::unknown_site, Colour::work), is_sampled};
  state_.counters[counter] = value;
  for (Stretch* stretch : stretches_) stretch->add(counter, {time, value, value, value});
}

Drawing::Paint Drawing::paint(std::string_view name, trace::SiteId site, Colour colour) {
  return {labels_.find(name, site, colour), colour};
}

}  // namespace hpctrace::output::html
