#include "analysis/waits/mpi_waits.hpp"

#include "analysis/mpi/matching.hpp"

namespace hpctrace::analysis::waits {
namespace {

bool has_completed(const Operation& operation) {
  return operation.state == Operation::State::done && operation.completed.type != nullptr;
}

// When a rank reached its part.
Moment arrival(const Operation& part) { return {part.posted.enter, {part.rank, part.posted.thread}}; }

}  // namespace

MpiWaits::MpiWaits(Pass& pass)
    : run(pass.need<Timelines>().run),
      timelines_(pass.need<Timelines>()),
      activities_(run.activities),
      workers_(pass.workers),
      partition_(pass.work.partition),
      orders_(workers_.size()) {
  pass.need<Matching>().listen(*this);
}

void MpiWaits::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (send.posted.type == nullptr || receive.posted.type == nullptr) return;
  // Where MPI promises no order, a send after the receive's end shows that the two are not a pair.
  if (!is_ordered && send.posted.enter > receive.completed.exit) return;
  if (has_completed(receive)) {
    wait(receive.rank, receive.completed, WaitKind::late_sender, arrival(send));
    // A receive that follows a probe has done its waiting there.
    if (const Call& call = receive.posted; activities_.has_polls_or_probes() && send.posted.enter <= call.enter) {
      orders_[workers_.index()].put(
          Order{{receive.rank, call.thread}, call.enter, call.exit, arrival(send), WaitKind::late_sender, true});
    }
  }
  const bool may_be_late = receive.posted.enter >= send.completed.enter || send.completed.is_poll;
  if (has_completed(send) && may_be_late && receive.posted.enter <= send.completed.exit && !send.is_buffered)
    wait(send.rank, send.completed, WaitKind::late_receiver, arrival(receive));
}

void MpiWaits::on_collective(std::span<const OperationPtr> parts) {
  arrivals_.clear();
  const Operation* root = nullptr;
  for (const OperationPtr& part : parts) {
    if (part->posted.type == nullptr) return;
    arrivals_.push_back(arrival(*part));
    if (part->peer == part->rank) root = part.get();
  }
  std::ranges::sort(arrivals_);

  using enum mpi::Pattern;
  const Operation& first = *parts.front();
  // With a count for each rank, or only neighbours, a member need not hear from all.
  const bool is_uniform = !first.in.communicator->is_inter() && !first.has_counts && first.pattern != neighbours;
  if (first.pattern == scan) return wait_in_scan(parts);
  if (first.pattern == from_root) {
    for (const OperationPtr& part : parts) {
      if (root == nullptr || part->peer != root->rank) continue;
      if (part->received_bytes > 0 || root->posted.enter <= part->completed.exit) wait_in_part(*part, arrival(*root));
    }
  } else if (first.pattern == to_root) {
    if (root != nullptr) wait_until_last(*root, is_uniform && root->received_bytes > 0);
  } else {
    for (const OperationPtr& part : parts)
      wait_until_last(*part, is_uniform && (part->received_bytes > 0 || first.pattern == barrier));
  }
}

void MpiWaits::trade() {
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::exchange(orders_, trace::PackBuffers(workers_.size())))) {
    while (buffer.has_more()) carry_out(buffer.take<Order>());
  }
}

void MpiWaits::finish() {
  const std::map<int, Call>& finalizations = timelines_.finalizations();
  std::vector<Moment> own;
  for (const auto& [rank, call] : finalizations) own.push_back({call.enter, {rank, call.thread}});
  arrivals_ = workers_.broadcast(workers_.gather_rows(std::move(own)));
  std::ranges::sort(arrivals_);
  for (const auto& [rank, call] : finalizations) {
    if (const auto last = last_arrival_by(call.exit)) wait(rank, call, WaitKind::collective, *last);
  }
  trade();
}

// A part that needs all others and ends before the last has come shows only that the clocks differ.
void MpiWaits::wait_until_last(const Operation& part, bool needs_all) {
  if (const auto last = needs_all ? arrivals_.back() : last_arrival_by(part.completed.exit)) wait_in_part(part, *last);
}

// Each member needs those before it.
void MpiWaits::wait_in_scan(std::span<const OperationPtr> parts) {
  std::map<int, const Operation*> by_rank;
  for (const OperationPtr& part : parts) by_rank[part->rank] = part.get();
  const Group* members = parts.front()->in.peers;
  Moment last;
  for (int member = 0; members != nullptr && member < members->size(); ++member) {
    const auto found = by_rank.find(members->world_rank(member));
    if (found == by_rank.end()) return;
    const Operation& part = *found->second;
    if (part.received_bytes > 0 || last.time <= part.completed.exit) wait_in_part(part, last);
    if (part.posted.enter > last.time) last = arrival(part);
  }
}

void MpiWaits::wait_in_part(const Operation& part, Moment release) {
  if (has_completed(part)) wait(part.rank, part.completed, WaitKind::collective, release);
}

std::optional<Moment> MpiWaits::last_arrival_by(Time time) const {
  const auto after = std::ranges::upper_bound(arrivals_, time, {}, &Moment::time);
  return after == arrivals_.begin() ? std::nullopt : std::optional(after[-1]);
}

void MpiWaits::wait(int rank, const Call& call, WaitKind kind, Moment release) {
  if ((kind == WaitKind::late_sender || release.time < call.enter) && release.thread.rank != rank)
    run.dependencies.push_back({{rank, call.thread}, call.enter, release});
  if (release.time >= call.enter || call.is_poll)
    orders_[partition_.owner(rank)].put(Order{{rank, call.thread}, call.enter, call.exit, release, kind});
}

void MpiWaits::carry_out(const Order& order) {
  Timeline* timeline = run.find(order.thread);
  auto segment = timeline != nullptr ? segment_of(*timeline, order.enter, order.exit) : std::nullopt;
  if (segment && order.is_for_probe) {
    segment = call_before(*timeline, *segment);
    if (!segment || !activities_[timeline->segments[*segment].activity].is_probe ||
        order.release.time > timeline->end_of(*segment))
      return;
  }
  if (segment) add_with_polls(*timeline, *segment, order.kind, order.release);
}

// A poll that succeeds ends the wait of the failed ones before it.
void MpiWaits::add_with_polls(Timeline& timeline, std::size_t segment, WaitKind kind, Moment release) {
  timeline.add_wait(segment, kind, release);
  const ActivityId activity = timeline.segments[segment].activity;
  const auto polls = activities_[activity].is_poll ? call_before(timeline, segment) : std::nullopt;
  if (polls && timeline.segments[*polls].activity == activity) timeline.add_wait(*polls, kind, release);
}

std::optional<std::size_t> MpiWaits::segment_of(const Timeline& timeline, Time enter, Time exit) const {
  const std::size_t index = timeline.count_before(enter);
  if (exit <= enter || index == timeline.segments.size()) return std::nullopt;
  const Segment segment = timeline.segments[index];
  const bool is_call = segment.begin == enter && activities_[segment.activity].part == Part::mpi;
  return is_call ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> MpiWaits::call_before(const Timeline& timeline, std::size_t segment) const {
  constexpr std::size_t farthest = 4;
  for (std::size_t back = 1; back <= std::min(segment, farthest); ++back) {
    if (activities_[timeline.segments[segment - back].activity].part != Part::work) return segment - back;
  }
  return std::nullopt;
}

}  // namespace hpctrace::analysis::waits
