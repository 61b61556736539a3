#include "analysis/waits/mpi_stalls.hpp"

namespace hpctrace::analysis::waits {
namespace {

bool has_completed(const Operation& operation) {
  return operation.state == Operation::State::done && operation.completed.type != nullptr;
}

// When a rank reached its part.
Moment arrival(const Operation& part) { return {part.posted.enter, {part.rank, part.posted.thread}}; }

bool is_buffered(const Operation& send) {
  const std::string& function = send.posted.type->stem;
  return function.starts_with("MPI_Bsend") || function.starts_with("MPI_Ibsend");
}

}  // namespace

void MpiStalls::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (send.posted.type == nullptr || receive.posted.type == nullptr) return;
  // Where MPI promises no order, a send after the receive's end shows that the two are not a pair.
  if (!is_ordered && send.posted.enter > receive.completed.exit) return;
  if (has_completed(receive)) {
    stall(receive.rank, receive.completed, WaitKind::late_sender, arrival(send));
    if (activities_.has_polls_or_probes()) stall_probe(receive, arrival(send));
  }
  const bool may_be_late = receive.posted.enter >= send.completed.enter || send.completed.is_poll;
  if (has_completed(send) && may_be_late && receive.posted.enter <= send.completed.exit && !is_buffered(send))
    stall(send.rank, send.completed, WaitKind::late_receiver, arrival(receive));
}

void MpiStalls::on_collective(std::span<const OperationPtr> parts) {
  arrivals_.clear();
  const Operation* root = nullptr;
  for (const OperationPtr& part : parts) {
    if (part->posted.type == nullptr) return;
    arrivals_.push_back(arrival(*part));
    if (part->peer == part->rank) root = part.get();
  }
  std::ranges::sort(arrivals_);

  const std::string_view name = parts.front()->collective;
  const bool is_inter = parts.front()->in.communicator->is_inter();
  // With a count for each rank, or only neighbours, a member need not hear from all.
  const bool is_uniform = !is_inter && !name.ends_with('v') && !name.ends_with('w') && !name.starts_with("Neighbor");
  if (name == "Scan" || name == "Exscan") return stall_scan(parts);
  if (name == "Bcast" || name.starts_with("Scatter")) {
    for (const OperationPtr& part : parts) {
      if (root == nullptr || part->peer != root->rank) continue;
      if (part->received_bytes > 0 || root->posted.enter <= part->completed.exit) stall_part(*part, arrival(*root));
    }
  } else if (name == "Reduce" || name.starts_with("Gather")) {
    if (root != nullptr) stall_until_last(*root, is_uniform && root->received_bytes > 0);
  } else {
    for (const OperationPtr& part : parts)
      stall_until_last(*part, is_uniform && (part->received_bytes > 0 || name == "Barrier"));
  }
}

void MpiStalls::trade() {
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::exchange(orders_, trace::PackBuffers(workers_.size())))) {
    while (buffer.has_more()) carry_out(buffer.take<Order>());
  }
}

void MpiStalls::finish(const std::map<int, Call>& finalizations) {
  trade();
  std::vector<Moment> own;
  for (const auto& [rank, call] : finalizations) own.push_back({call.enter, {rank, call.thread}});
  arrivals_ = workers_.broadcast(workers_.gather_rows(std::move(own)));
  std::ranges::sort(arrivals_);
  for (const auto& [rank, call] : finalizations) {
    if (const auto last = last_arrival_by(call.exit)) stall(rank, call, WaitKind::collective, *last);
  }
}

// A part that needs all others and ends before the last has come shows only that the clocks differ.
void MpiStalls::stall_until_last(const Operation& part, bool needs_all) {
  if (const auto last = needs_all ? arrivals_.back() : last_arrival_by(part.completed.exit)) stall_part(part, *last);
}

// Each member needs those before it.
void MpiStalls::stall_scan(std::span<const OperationPtr> parts) {
  std::map<int, const Operation*> by_rank;
  for (const OperationPtr& part : parts) by_rank[part->rank] = part.get();
  const Group* members = parts.front()->in.peers;
  Moment last;
  for (int member = 0; members != nullptr && member < members->size(); ++member) {
    const auto found = by_rank.find(members->world_rank(member));
    if (found == by_rank.end()) return;
    const Operation& part = *found->second;
    if (part.received_bytes > 0 || last.time <= part.completed.exit) stall_part(part, last);
    if (part.posted.enter > last.time) last = arrival(part);
  }
}

void MpiStalls::stall_part(const Operation& part, Moment release) {
  if (has_completed(part)) stall(part.rank, part.completed, WaitKind::collective, release);
}

std::optional<Moment> MpiStalls::last_arrival_by(Time time) const {
  const auto after = std::ranges::upper_bound(arrivals_, time, {}, &Moment::time);
  return after == arrivals_.begin() ? std::nullopt : std::optional(after[-1]);
}

void MpiStalls::stall(int rank, const Call& call, WaitKind kind, Moment release) {
  if (release.time < call.enter && !call.is_poll) return;
  const Order order{{rank, call.thread}, call.enter, call.exit, release, kind};
  if (const std::size_t owner = partition_.owner(rank); owner != workers_.index()) return orders_[owner].put(order);
  carry_out(order);
}

void MpiStalls::carry_out(const Order& order) {
  Timeline* timeline = run_.find(order.thread);
  if (const auto segment = timeline != nullptr ? segment_of(*timeline, order.enter, order.exit) : std::nullopt)
    stall_with_polls(*timeline, *segment, order.kind, order.release);
}

// A poll that succeeds ends the wait of the failed ones before it.
void MpiStalls::stall_with_polls(Timeline& timeline, std::size_t segment, WaitKind kind, Moment release) {
  timeline.add_stall(segment, kind, release);
  const ActivityId activity = timeline.segments[segment].activity;
  const auto polls = activities_[activity].is_poll ? call_before(timeline, segment) : std::nullopt;
  if (polls && timeline.segments[*polls].activity == activity) timeline.add_stall(*polls, kind, release);
}

// A receive that follows a probe has done its waiting there.
void MpiStalls::stall_probe(const Operation& receive, Moment sent) {
  Timeline* timeline = run_.find({receive.rank, receive.posted.thread});
  const auto posted =
      timeline != nullptr ? segment_of(*timeline, receive.posted.enter, receive.posted.exit) : std::nullopt;
  const auto probe = posted ? call_before(*timeline, *posted) : std::nullopt;
  if (probe && activities_[timeline->segments[*probe].activity].is_probe && sent.time <= timeline->end_of(*probe))
    stall_with_polls(*timeline, *probe, WaitKind::late_sender, sent);
}

std::optional<std::size_t> MpiStalls::segment_of(const Timeline& timeline, Time enter, Time exit) const {
  const std::size_t index = timeline.count_before(enter);
  if (exit <= enter || index == timeline.segments.size()) return std::nullopt;
  const Segment segment = timeline.segments[index];
  const bool is_call = segment.begin == enter && activities_[segment.activity].part == Part::mpi;
  return is_call ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> MpiStalls::call_before(const Timeline& timeline, std::size_t segment) const {
  constexpr std::size_t farthest = 4;
  for (std::size_t back = 1; back <= std::min(segment, farthest); ++back) {
    if (activities_[timeline.segments[segment - back].activity].part != Part::work) return segment - back;
  }
  return std::nullopt;
}

}  // namespace hpctrace::analysis::waits
