#include "output/slices/cut.hpp"

#include "core/support/progress.hpp"
#include "trace/matching/call_form.hpp"
#include "trace/model/whole_rank_gap.hpp"
#include "trace/workers/work_share.hpp"

namespace hpctrace::output {

using Reason = SliceEnd::Reason;

Cut::Traits::Traits(const trace::Type& type) {
  if (type.shape != Shape::instant || type.is(core::buffer_wait)) return;
  defines = type.is_core() || trace::CallForm(type).kind == trace::CallForm::Kind::definition ||
            type.is(omp::thread_begin, omp::thread_end, user::thread_name, user::region_name, user::metadata);
}

bool is_gap_of_rank(const Event& event) { return event.is(core::lost_enter) && event.label == trace::whole_rank_gap; }

void Cut::HeldEvent::hold(const Event& original) {
  event = original;
  label = original.label;
  std::copy_n(original.values.scalars, original.type->scalar_count, scalars.begin());
  std::copy_n(original.values.variables, original.type->variable_count, variables.begin());
}

void Cut::HeldEvent::send(Time time, SliceSink& sink) const {
  std::array<std::string_view, max_variable_fields> views;
  std::ranges::copy(variables, views.begin());
  Event moved = event;
  moved.time = time;
  moved.label = label;
  moved.values = {scalars.data(), views.data()};
  sink.enter(moved);
}

void Cut::add(const Event& event) {
  if (++events_ == 0) Progress::advance(UINT16_MAX);
  if (!selection_.has_rank(event.rank)) return;
  Rank& rank = ranks_[event.rank];
  if (rank.phase == Rank::Phase::before && event.time >= selection_.from) begin_window(rank);
  if (event.time >= selection_.to) rank.phase = Rank::Phase::after;
  rank.latest = event.time;

  if (event.type->shape == Shape::enter) return enter(rank, event);
  if (event.type->shape == Shape::exit) return leave(rank, event);
  if (rank.phase == Rank::Phase::inside) return sink_.instant(event);
  if (rank.phase == Rank::Phase::after || !traits_[*event.type].defines) return;
  Event moved = event;
  moved.time = selection_.from;
  sink_.instant(moved);
}

void Cut::enter(Rank& rank, const Event& event) {
  if (is_gap_of_rank(event)) end_all_slices(event.rank, rank, event.time, Reason::cut);
  Thread& thread = rank.threads[event.thread];
  end_slices(rank, thread, event.depth,
             {.thread = {event.rank, event.thread}, .time = event.time, .reason = Reason::cut});
  if (rank.phase == Rank::Phase::after) return;
  thread.open.push_back(
      {event.type, event.type->scalar_count > 0 ? event.values.scalars[0] : 0, event.depth, event.time});
  if (rank.phase == Rank::Phase::inside) return sink_.enter(event);
  if (thread.held.size() < thread.open.size()) thread.held.emplace_back();
  thread.held[thread.open.size() - 1].hold(event);
}

void Cut::leave(Rank& rank, const Event& event) {
  Thread& thread = rank.threads[event.thread];
  SliceEnd end{.thread = {event.rank, event.thread}, .time = event.time, .reason = Reason::cut};
  end_slices(rank, thread, event.depth + 1, end);
  if (!thread.open.empty() && thread.open.back().type->rules.kind == event.type->rules.kind) {
    end.reason = Reason::recorded;
    end.exit = &event;
  }
  end_slices(rank, thread, event.depth, end);
}

void Cut::begin_window(Rank& rank) {
  rank.phase = Rank::Phase::inside;
  for (auto& [number, thread] : rank.threads) {
    for (std::size_t level = 0; level < thread.open.size(); ++level) thread.held[level].send(selection_.from, sink_);
    thread.held = {};
  }
}

void Cut::end_slices(const Rank& rank, Thread& thread, std::uint32_t from_depth, SliceEnd end) {
  end.true_end = end.time;
  if (rank.phase == Rank::Phase::after)
    end = {.thread = end.thread, .time = selection_.to, .reason = Reason::cut, .true_end = end.time};
  for (; !thread.open.empty() && thread.open.back().depth >= from_depth; thread.open.pop_back()) {
    end.entered = thread.open.back().type;
    end.subject = thread.open.back().subject;
    end.depth = thread.open.back().depth;
    end.true_begin = thread.open.back().begin;
    if (rank.phase != Rank::Phase::before) sink_.leave(end);
  }
}

void Cut::end_all_slices(int number, Rank& rank, Time time, Reason reason) {
  for (auto& [thread_number, thread] : rank.threads)
    end_slices(rank, thread, 0, {.thread = {number, thread_number}, .time = time, .reason = reason});
}

void Cut::finish(const trace::Integrity& integrity) {
  selection_.check_against(integrity);
  for (auto& [number, rank] : ranks_) {
    if (rank.phase == Rank::Phase::before) begin_window(rank);
    const Time end = std::max(integrity.end, rank.latest);
    if (end > selection_.to) rank.phase = Rank::Phase::after;
    end_all_slices(number, rank, end, Reason::trace_end);
  }
}

trace::Integrity read_cut(trace::Trace& trace, const analysis::Selection& selection, SliceSink& sink,
                          trace::EventSink* others, OtherRanks other_ranks) {
  const Progress progress("reading", events_of(trace));
  trace.narrow(selection.from, selection.to);
  const auto read = [&](trace::EventSink& all) {
    const auto sizes = trace.rank_sizes();
    if (selection.ranks.empty() || sizes.empty() || (others != nullptr && other_ranks == OtherRanks::read))
      return trace.read(all);
    std::vector<int> ranks;
    for (const auto& [rank, size] : sizes) {
      if (selection.has_rank(rank)) ranks.push_back(rank);
    }
    trace::Integrity integrity = trace.known_integrity();
    integrity.include(trace.read_ranks(ranks, all));
    return integrity;
  };
  Cut cut(selection, sink);
  trace::Integrity integrity;
  if (others != nullptr) {
    trace::Together both(*others, cut);
    integrity = read(both);
  } else {
    integrity = read(cut);
  }
  cut.finish(integrity);
  return integrity;
}

}  // namespace hpctrace::output
