#include "analysis/waits/call_waits.hpp"

#include "analysis/waits/progress.hpp"

namespace hpctrace::analysis::waits {

CallWaits::CallWaits(Pass& pass)
    : timelines_(pass.need<Timelines>()),
      activities_(timelines_.run.activities),
      workers_(pass.workers),
      partition_(pass.work.partition),
      orders_(workers_.size()) {}

void CallWaits::add(int rank, const Call& call, WaitKind kind, Moment release) {
  if ((kind == WaitKind::late_sender || release.time < call.enter) && release.thread.rank != rank)
    timelines_.run.dependencies.push_back({{rank, call.thread}, call.enter, release});
  if (release.time >= call.enter || call.is_poll)
    send({{rank, call.thread}, Order::Step::call, kind, call.enter, call.exit, release}, rank);
}

void CallWaits::add_to_probe(int rank, const Call& call, Moment release) {
  if (release.time <= call.enter)
    send({{rank, call.thread}, Order::Step::probe, WaitKind::late_sender, call.enter, call.exit, release}, rank);
}

void CallWaits::add_progress(int rank, const Call& call, ThreadId peer, Time from, Time until) {
  if (!call.is_poll) from = std::max(from, call.enter);
  until = std::min(until, call.exit);
  if (until - from < least_absence || peer.rank == rank || call.exit == trace::never) return;
  send(
      {{rank, call.thread}, Order::Step::ask_peer, WaitKind::late_progress, call.enter, call.exit, {until, peer}, from},
      peer.rank);
}

void CallWaits::trade() {
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::exchange(orders_, trace::PackBuffers(workers_.size())))) {
    while (buffer.has_more()) {
      const auto order = buffer.take<Order>();
      if (order.step != Order::Step::ask_peer) {
        carry_out(order);
      } else if (!try_to_answer(order)) {
        questions_[order.release.thread].emplace(order.release.time, order);
      }
    }
  }
  for (auto peer = questions_.begin(); peer != questions_.end();) {
    auto& open = peer->second;
    while (!open.empty() && try_to_answer(open.begin()->second)) open.erase(open.begin());
    peer = open.empty() ? questions_.erase(peer) : std::next(peer);
  }
}

// The answers take a second exchange.
void CallWaits::finish() {
  has_ended_ = true;
  trade();
  trade();
}

bool CallWaits::try_to_answer(const Order& question) {
  const auto& [until, asked] = question.release;
  const Timeline* peer = asked.thread == main_thread ? timelines_.main_thread(asked.rank) : timelines_.run.find(asked);
  if (!has_ended_ && (peer == nullptr || peer->end <= until)) return false;
  const auto entry = peer != nullptr ? return_to_mpi(*peer, activities_, question.from, until) : std::nullopt;
  // A call that goes on for longer than it has waited was not let go by that.
  if (entry && question.exit - *entry <= *entry - question.from) {
    send({question.thread, Order::Step::call, question.kind, question.enter, question.exit, {*entry, peer->thread}},
         question.thread.rank);
  }
  return true;
}

void CallWaits::carry_out(const Order& order) {
  Timeline* timeline = timelines_.run.find(order.thread);
  auto segment = timeline != nullptr ? segment_of(*timeline, order.enter, order.exit) : std::nullopt;
  const auto activity_of = [&](std::size_t index) -> const Activities::Entry& {
    return activities_[timeline->segments[index].activity];
  };
  if (segment && order.step == Order::Step::probe) {
    segment = call_before(*timeline, *segment);
    if (segment && (!activity_of(*segment).is_probe || order.release.time > timeline->end_of(*segment))) return;
  }
  if (!segment) return;
  timeline->add_wait(*segment, order.kind, order.release);
  // A poll that succeeds ends the wait of the failed ones before it.
  const auto polls = activity_of(*segment).is_poll ? call_before(*timeline, *segment) : std::nullopt;
  if (polls && activity_of(*polls).is_poll) timeline->add_wait(*polls, order.kind, order.release);
}

std::optional<std::size_t> CallWaits::segment_of(const Timeline& timeline, Time enter, Time exit) const {
  const std::size_t index = timeline.count_before(enter);
  if (exit <= enter || index == timeline.segments.size()) return std::nullopt;
  const Segment segment = timeline.segments[index];
  const bool is_call = segment.begin == enter && activities_[segment.activity].part == Part::mpi;
  return is_call ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> CallWaits::call_before(const Timeline& timeline, std::size_t segment) const {
  constexpr std::size_t farthest = 4;
  for (std::size_t back = 1; back <= std::min(segment, farthest); ++back) {
    if (activities_[timeline.segments[segment - back].activity].part != Part::work) return segment - back;
  }
  return std::nullopt;
}

}  // namespace hpctrace::analysis::waits
