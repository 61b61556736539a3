#include "analysis/waits/critical_path.hpp"

namespace hpctrace::analysis::waits {
namespace {

// How well a thread suits as the path's end: the first of a rank, and one that is at work then if there is any.
struct Ending {
  bool exists = false;
  bool is_first = false;
  bool is_recorded = false;
  Time end{};
  bool is_at_work = false;
  ThreadId thread;

  bool operator<(const Ending& other) const {
    return std::tie(exists, is_first, is_recorded, end, is_at_work, other.thread) <
           std::tie(other.exists, other.is_first, other.is_recorded, other.end, other.is_at_work, thread);
  }
};

Ending last_thread(const Run& run, trace::Workers& workers) {
  Ending best;
  for (const auto& [thread, timeline] : run.timelines) {
    const Rewind last(run, timeline, run.end);
    const Part part = last.is_done() ? Part::unrecorded : run.activities[last->activity].part;
    best = std::max(best, {true, timeline.is_first && !timeline.is_helper, part != Part::unrecorded, last->end,
                           part == Part::work, thread});
  }
  const std::vector<Ending> all = workers.all_gather(best);
  return *std::max_element(all.begin(), all.end());
}

// The thread's last wait that begins before `now`, if the windows so far hold it. The path only goes backwards, so
// `passed` can keep how many of the lane's waits it has left behind.
const WaitNode* wait_before(const DelayGraph::Lane& lane, Time now, std::size_t& passed) {
  if (lane.next && lane.next->begin < now) return &*lane.next;
  while (passed < lane.nodes.size() && lane.nodes[passed].begin >= now) ++passed;
  return passed < lane.nodes.size() ? &lane.nodes[passed] : nullptr;
}

}  // namespace

PathWalk::PathWalk(const Run& run, const SampledTime& samples, const DelayGraph& graph, trace::Workers& workers,
                   const trace::Partition& partition, const Homes& homes, const Selection& selection)
    : run_(run),
      samples_(samples),
      graph_(graph),
      workers_(workers),
      partition_(partition),
      homes_(homes),
      selection_(selection),
      outline_(selection.from, selection.to) {
  const Ending last = last_thread(run, workers);
  place_ = {.thread = last.thread, .arrived = run.end, .now = run.end, .is_done = !last.exists};
}

void PathWalk::walk() {
  if (place_.is_done) return;
  passed_.assign(graph_.lanes().size(), 0);
  for (place_.rests = false; !place_.is_done && !place_.rests;) {
    const std::size_t walker = homes_.of(place_.thread);
    while (!place_.is_done && !place_.rests && homes_.of(place_.thread) == workers_.index() &&
           walker == workers_.index()) {
      const DelayGraph::Lane* lane = graph_.lane(place_.thread);
      if (lane != nullptr) step(*lane);
      if (lane == nullptr || place_.arrived <= selection_.from) place_.is_done = true;
    }
    place_ = workers_.broadcast(place_, walker);
  }
  hand_out_spans();
}

void PathWalk::step(const DelayGraph::Lane& lane) {
  constexpr std::size_t longest_chain = 1024;
  const Lifeline& thread = lane.lifeline;
  const Time seen_back_to = graph_.window().begin;
  if (const WaitNode* wait = wait_before(lane, place_.now, passed_[lane.number])) {
    if (wait->end < place_.now || place_.jumps < longest_chain) return leave_for(wait->partner, thread, wait->end);
    place_.now = wait->begin;
    place_.jumps = 0;
  } else if (thread.begin >= seen_back_to || seen_back_to <= selection_.from) {
    // It goes on in the thread that started this one.
    leave_for(thread.parent, thread, std::max(thread.begin, selection_.from));
    place_.is_done = thread.parent == thread.thread;
  } else {
    place_.rests = true;
  }
}

void PathWalk::leave_for(ThreadId next, const Lifeline& from, Time time) {
  time = std::min(time, place_.now);
  const Span span{from.thread, selection_.clip(time), selection_.clip(std::min(place_.arrived, from.end))};
  if (span.begin < span.end && selection_.has_rank(from.thread.rank)) spans_.push_back(span);
  place_ = {.thread = next, .arrived = time, .now = time, .jumps = time < place_.arrived ? 0 : place_.jumps + 1};
}

// Each goes to the worker that has the thread's timeline, and to the root.
void PathWalk::hand_out_spans() {
  trace::PackBuffers buffers(workers_.size());
  std::erase_if(spans_, [&](const Span& span) {
    const std::size_t owner = partition_.owner(span.thread.rank);
    if (owner != workers_.index()) buffers[owner].put(span);
    if (owner != 0 && !workers_.is_root()) buffers.front().put(span);
    return owner != workers_.index() && !workers_.is_root();
  });
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::move(buffers))) {
    const auto before = std::ssize(spans_);
    while (buffer.has_more()) spans_.push_back(buffer.take<Span>());
    std::ranges::inplace_merge(spans_, spans_.begin() + before, std::greater{}, &Span::end);
  }
  for (const Span& span : spans_) {
    tally_span(span);
    if (workers_.is_root()) outline_.add(span);
  }
  spans_.clear();
}

void PathWalk::tally_span(const Span& span) {
  const Timeline* timeline = run_.find(span.thread);
  if (timeline == nullptr) return;
  NumberMap<Time>& sums = sums_[span.thread.key()];
  for (Rewind piece(run_, *timeline, span.end); piece->end > span.begin; piece.step())
    sums[piece->activity] += piece->end - std::max(piece->begin, span.begin);
  samples_.each_in(span, [&](ActivityId activity, const Origin& origin, const Weight& weight) {
    sampled_[activity][origin] += weight;
  });
}

Path PathWalk::finish() {
  std::vector<Tally> tallies;
  for (const auto& [thread, timeline] : run_.timelines) {
    for (const auto& [activity, time] : sums_[thread.key()]) {
      if (time > Time{})
        tallies.push_back({.activity = static_cast<ActivityId>(activity), .time = time, .worst = {thread}});
    }
  }
  Path path{workers_.gather_rows(std::move(tallies)), {}, gather_sums(std::move(sampled_), workers_)};
  outline_.finish(path.outline);
  return path;
}

}  // namespace hpctrace::analysis::waits
