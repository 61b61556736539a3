#include "analysis/waits/mpi_waits.hpp"

#include "analysis/mpi/matching.hpp"

namespace hpctrace::analysis::waits {
namespace {

bool has_completed(const Operation& operation) {
  return operation.state == Operation::State::done && operation.completed.type != nullptr;
}

bool blocks(const Operation& operation) { return operation.posted.enter == operation.completed.enter; }

// When a rank reached its part.
Moment arrival(const Operation& part) { return {part.posted.enter, {part.rank, part.posted.thread}}; }

}  // namespace

MpiWaits::MpiWaits(Pass& pass)
    : run(pass.need<Timelines>().run), timelines_(pass.need<Timelines>()), workers_(pass.workers), calls_(pass) {
  pass.need<Matching>().listen(*this);
}

void MpiWaits::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (send.posted.type == nullptr || receive.posted.type == nullptr) return;
  // Where MPI promises no order, a send after the receive's end shows that the two are not a pair.
  if (!is_ordered && send.posted.enter > receive.completed.exit) return;
  if (has_completed(receive)) {
    calls_.add(receive.rank, receive.completed, WaitKind::late_sender, arrival(send));
    // A receive that follows a probe has done its waiting there.
    if (run.activities.has_polls_or_probes()) calls_.add_to_probe(receive.rank, receive.posted, arrival(send));
  }
  const bool may_be_late = receive.posted.enter >= send.completed.enter || send.completed.is_poll;
  if (has_completed(send) && may_be_late && receive.posted.enter <= send.completed.exit && !send.is_buffered)
    calls_.add(send.rank, send.completed, WaitKind::late_receiver, arrival(receive));
  wait_for_progress(send, receive);
  wait_for_progress(receive, send);
}

// False if any is not known.
bool MpiWaits::note_arrivals(std::span<const OperationPtr> parts) {
  arrivals_.clear();
  for (const OperationPtr& part : parts) {
    if (part->posted.type == nullptr) return false;
    arrivals_.push_back(arrival(*part));
  }
  std::ranges::sort(arrivals_);
  return true;
}

void MpiWaits::on_collective(std::span<const OperationPtr> parts) {
  if (!note_arrivals(parts)) return;
  wait_for_members_progress(parts);
  const auto rooted = std::ranges::find_if(parts, [](const OperationPtr& part) { return part->peer == part->rank; });
  const Operation* root = rooted != parts.end() ? rooted->get() : nullptr;

  using enum mpi::Pattern;
  const Operation& first = *parts.front();
  // With a count for each rank, or only neighbours, a member need not hear from all.
  const bool is_uniform = !first.in.communicator->is_inter() && !first.has_counts && first.pattern != neighbours;
  if (first.pattern == scan) return wait_in_scan(parts);
  if (first.pattern == from_root) {
    for (const OperationPtr& part : parts) {
      if (root == nullptr || part->peer != root->rank) continue;
      if (part->received_bytes > 0 || root->posted.enter <= part->completed.exit) wait_in_part(*part, arrival(*root));
      wait_for_forwarder(*part, root->posted.enter);
    }
  } else if (first.pattern == to_root) {
    if (root != nullptr) wait_until_last(*root, is_uniform && root->received_bytes > 0);
    for (const OperationPtr& part : parts) {
      if (part.get() != root) wait_for_forwarder(*part, Time{});
    }
  } else {
    for (const OperationPtr& part : parts)
      wait_until_last(*part, is_uniform && (part->received_bytes > 0 || first.pattern == barrier));
  }
}

// A fence or a write need not wait for every member, so only those count that came before it returned.
void MpiWaits::on_gathering(std::span<const OperationPtr> parts) {
  if (!note_arrivals(parts)) return;
  wait_for_members_progress(parts);
  const mpi::Sync sync = parts.front()->sync;
  const WaitKind kind = sync == mpi::Sync::window ? WaitKind::one_sided
                        : sync == mpi::Sync::file ? WaitKind::file
                                                  : WaitKind::communicator;
  for (const OperationPtr& part : parts) {
    if (!has_completed(*part)) continue;
    wait_for_those_in_time(part->rank, part->completed, kind);
    // A split collective may do its waiting in either call.
    if (!blocks(*part) && kind == WaitKind::file) wait_for_those_in_time(part->rank, part->posted, kind);
  }
}

void MpiWaits::on_epoch(int rank, const Call& waiting, int peer, const Call& awaited) {
  if (awaited.enter <= waiting.exit)
    calls_.add(rank, waiting, WaitKind::one_sided, {awaited.enter, {peer, awaited.thread}});
  // A target that has posted may still have to enter MPI to take the data.
  if (awaited.exit < waiting.exit && awaited.type != nullptr &&
      mpi::meaning_of(awaited.type->stem).sync == mpi::Sync::expose)
    calls_.add_progress(rank, waiting, {peer, awaited.thread}, awaited.exit, trace::never);
}

void MpiWaits::on_remote_access(int rank, const Call& call, int target) {
  calls_.add_progress(rank, call, {target, CallWaits::main_thread}, Time{}, trace::never);
}

void MpiWaits::finish() {
  const std::map<int, Call>& finalizations = timelines_.finalizations();
  std::vector<Moment> own;
  for (const auto& [rank, call] : finalizations) own.push_back({call.enter, {rank, call.thread}});
  arrivals_ = workers_.broadcast(workers_.gather_rows(std::move(own)));
  std::ranges::sort(arrivals_);
  for (const auto& [rank, call] : finalizations) wait_for_those_in_time(rank, call, WaitKind::collective);
  calls_.finish();
}

void MpiWaits::wait_for_those_in_time(int rank, const Call& call, WaitKind kind) {
  if (const auto last = last_arrival_by(call.exit)) calls_.add(rank, call, kind, *last);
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
    wait_for_forwarder(part, last.time);
    if (part.posted.enter > last.time) last = arrival(part);
  }
}

// MPI may pass the data through any member, or hold it until its receiver has come. So one that the pattern does not
// need is waited for too, if the call then ends sooner than it has lasted since the needed ones came.
void MpiWaits::wait_for_forwarder(const Operation& part, Time needed_came) {
  const Call& call = part.completed;
  const auto last = has_completed(part) ? last_arrival_by(call.exit) : std::nullopt;
  const Time since = std::max(needed_came, call.is_poll ? part.posted.enter : call.enter);
  if (last && last->time - since > call.exit - last->time) wait_in_part(part, *last);
}

void MpiWaits::wait_in_part(const Operation& part, Moment release) {
  if (has_completed(part)) calls_.add(part.rank, part.completed, WaitKind::collective, release);
}

std::optional<Moment> MpiWaits::last_arrival_by(Time time) const {
  const auto after = std::ranges::upper_bound(arrivals_, time, {}, &Moment::time);
  return after == arrivals_.begin() ? std::nullopt : std::optional(after[-1]);
}

// The peer's part is posted, but advances only while the peer is inside MPI.
void MpiWaits::wait_for_progress(const Operation& waiting, const Operation& peer) {
  // A buffered send is over for its sender before the message has left.
  const bool is_open = peer.is_buffered || peer.completed.type == nullptr;
  if (!has_completed(waiting) || waiting.is_buffered || peer.posted.exit == trace::never) return;
  calls_.add_progress(waiting.rank, waiting.completed, {peer.rank, (is_open ? peer.posted : peer.completed).thread},
                      peer.posted.exit, is_open ? trace::never : peer.completed.enter);
}

// Any member may hold up a non-blocking collective. The likely ones are the last to come for its end before the
// waiting call returns, and the last of all.
void MpiWaits::wait_for_members_progress(std::span<const OperationPtr> parts) {
  if (std::ranges::all_of(parts, [](const OperationPtr& part) { return blocks(*part); })) return;
  std::vector<const Operation*> members;
  for (const OperationPtr& part : parts) members.push_back(part.get());
  const auto comes = [](const Operation* part) { return part->completed.enter; };
  std::ranges::stable_sort(members, {}, comes);
  for (const Operation* part : members) {
    const auto after = std::ranges::upper_bound(members, part->completed.exit, {}, comes);
    if (after != members.begin()) wait_for_progress(*part, *after[-1]);
    if (after != members.end()) wait_for_progress(*part, *members.back());
  }
}

}  // namespace hpctrace::analysis::waits
