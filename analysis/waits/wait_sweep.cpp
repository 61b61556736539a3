#include "analysis/waits/wait_sweep.hpp"

namespace hpctrace::analysis::waits {

WaitSweep::WaitSweep(const Run& run, trace::Workers& workers, const trace::Partition& partition, Comparison& comparison,
                     const Selection& selection)
    : run_(run), workers_(workers), partition_(partition), comparison_(comparison), selection_(selection) {}

void WaitSweep::start_from(Time time) {
  sweeps_.clear();
  for (const auto& [thread, timeline] : run_.timelines) sweeps_.push_back({&timeline, Rewind(run_, timeline, time)});
}

Waits WaitSweep::find(Window window, Waits waits) {
  if (window.end == run_.end || window.end == selection_.to) start_from(window.end);
  sleeps_.clear();
  const bool is_after_selection = window.end > selection_.to;
  for (Sweep& sweep : sweeps_) {
    const ThreadId thread = sweep.timeline->thread;
    const bool is_tallied = !is_after_selection && selection_.has_rank(thread.rank) && !sweep.timeline->is_helper;
    for (Rewind& piece = sweep.piece; piece->end > window.begin; piece.step()) {
      if (is_tallied) sweep.tallies.add(thread, *piece, selection_.from);
      if (!piece->is_wait || piece->length() == Time{}) continue;
      waits.nodes.push_back({piece->begin, piece->end, thread, piece->partner, 0, 0, piece->kind, piece->activity});
      if (!is_after_selection) share_out(sweep, waits);
    }
  }
  while (workers_.any(!partners_.empty())) {
    const Requests requests = next_requests();
    trace::PackBuffers answers = answer(requests);
    for (std::size_t worker = 0; worker < requests.size(); ++worker) {
      for (const Excerpt::Request& request : requests[worker])
        compare_deferred(request.thread, answers[worker].take<Excerpt>(), waits);
    }
  }
  return waits;
}

std::vector<Tally> WaitSweep::tallies() const {
  std::vector<Tally> all;
  for (const Sweep& sweep : sweeps_) sweep.tallies.append_to(all);
  return all;
}

void WaitSweep::share_out(const Sweep& sweep, Waits& waits) {
  WaitNode& node = waits.nodes.back();
  if (node.kind == until_fork && follows_first_worker(waits)) return;
  const Timeline* partner = run_.find(node.partner);
  if (partner == nullptr)
    return partners_[node.partner].waits.push_back({sweep.timeline, sweep.piece, waits.nodes.size() - 1});
  Rewind theirs(run_, *partner, node.end, Rewind::with_origin);
  comparison_.compare(*sweep.timeline, sweep.piece, theirs);
  take_shares(node, waits);
}

// The workers of a team sleep through the same time, so one comparison serves them all.
bool WaitSweep::follows_first_worker(Waits& waits) {
  WaitNode& node = waits.nodes.back();
  if (node.thread.thread == 1) {
    if (!sleeps_.empty() && sleeps_.front().thread != node.thread) sleeps_.clear();
    sleeps_.push_back(node);
    return false;
  }
  const auto same = std::ranges::lower_bound(sleeps_, node.end, std::greater{}, &WaitNode::end);
  if (same == sleeps_.end() || same->end != node.end || same->begin != node.begin || same->partner != node.partner)
    return false;
  node.partner = same->thread;
  node.first_share = static_cast<std::uint32_t>(waits.shares.size());
  node.shares = 1;
  waits.shares.push_back({node.begin, node.end, 1, node.partner, Activities::unrecorded, true});
  return true;
}

void WaitSweep::take_shares(WaitNode& node, Waits& waits) {
  node.first_share = static_cast<std::uint32_t>(waits.shares.size());
  comparison_.add_shares(node, waits.shares);
  node.shares = static_cast<std::uint32_t>(waits.shares.size() - node.first_share);
}

WaitSweep::Requests WaitSweep::next_requests() const {
  constexpr std::size_t most_pieces = std::size_t{1} << 20;  // At once, unless one partner needs more.
  Requests requests(workers_.size());
  std::size_t pieces = 0;
  for (auto entry = partners_.begin(); entry != partners_.end() && pieces < most_pieces; ++entry) {
    const auto& [thread, partner] = *entry;
    Excerpt::Request request{.thread = thread, .reach = partner.reach};
    for (const Deferred& wait : partner.waits) {
      request.latest = std::max(request.latest, wait.piece->end);
      request.earliest = std::min(request.earliest, wait.piece->end);
    }
    requests[partition_.owner(thread.rank)].push_back(request);
    pieces += partner.reach;
  }
  return requests;
}

trace::PackBuffers WaitSweep::answer(const Requests& requests) {
  trace::PackBuffers buffers(workers_.size());
  for (std::size_t worker = 0; worker < buffers.size(); ++worker) {
    for (const Excerpt::Request& request : requests[worker]) buffers[worker].put(request);
  }
  buffers = workers_.all_to_all(std::move(buffers));
  for (trace::PackBuffer& buffer : buffers) {
    trace::PackBuffer asked = std::exchange(buffer, {});
    while (asked.has_more()) buffer.put(Excerpt::of(run_, asked.take<Excerpt::Request>()));
  }
  return workers_.all_to_all(std::move(buffers));
}

// A comparison that needs more than the excerpt has is tried again with a longer one.
void WaitSweep::compare_deferred(ThreadId thread, const Excerpt& excerpt, Waits& waits) {
  Partner& partner = partners_.at(thread);
  std::erase_if(partner.waits, [&](const Deferred& wait) {
    ExcerptRewind theirs(excerpt, wait.piece->end);
    comparison_.compare(*wait.waiter, wait.piece, theirs);
    if (!theirs.has_run_out()) take_shares(waits.nodes[wait.node], waits);
    return !theirs.has_run_out();
  });
  partner.reach *= 4;
  if (partner.waits.empty()) partners_.erase(thread);
}

}  // namespace hpctrace::analysis::waits
