#include "tools/analysis/waits/delay_costs.hpp"

#include <queue>

namespace hpctrace::analysis::waits {
namespace {

// How much longer each activity took a stalled thread's partner than the thread itself.
class Comparison {
 public:
  struct Sum {
    Time own{};
    Time partner{};
    Span longest;  // The partner's.
    bool is_used = false;

    [[nodiscard]] double excess() const { return static_cast<double>(std::max(partner - own, Time{}).count()); }
  };

  explicit Comparison(const Run& run) : run_(run), sums_(2 * run.activities.size()) {
    for (const Timeline& timeline : run.timelines) credit_ += passes * timeline.segments.size();
  }

  void compare(const Timeline& waiter, const Piece& stall);

  // A stall is told apart from the rest of its call.
  static std::size_t key_of(const Piece& piece) { return 2 * std::size_t{piece.activity} + (piece.is_stall() ? 1 : 0); }
  [[nodiscard]] const std::vector<std::size_t>& keys() const { return keys_; }
  [[nodiscard]] const Sum& operator[](std::size_t key) const { return sums_[key]; }
  [[nodiscard]] const std::vector<Piece>& partner_stalls() const { return partner_stalls_; }

 private:
  // A thread with many partners is compared again for each. These keep the whole search linear in the trace.
  static constexpr std::size_t passes = 16;
  static constexpr std::size_t fewest_steps = 256;
  static constexpr std::size_t most_steps = std::size_t{4} << 20;

  Sum& sum_of(const Piece& piece) {
    Sum& sum = sums_[key_of(piece)];
    if (!std::exchange(sum.is_used, true)) keys_.push_back(key_of(piece));
    return sum;
  }
  void add_partner(const Timeline& partner, const Piece& piece);
  void cut_off(Time since, const Piece& own, const Piece& theirs);

  const Run& run_;
  std::size_t credit_ = most_steps;
  std::vector<Sum> sums_;
  std::vector<std::size_t> keys_;
  std::vector<Piece> partner_stalls_;
};

void Comparison::compare(const Timeline& waiter, const Piece& stall) {
  for (const std::size_t key : keys_) sums_[key] = {};
  keys_.clear();
  partner_stalls_.clear();
  const Timeline& partner = run_.timelines[stall.partner];
  Rewind own(waiter, stall.begin);
  Rewind theirs(partner, stall.end);
  // What a lock's holder did before the wait began has not prolonged it.
  const Time earliest = stall.kind == WaitKind::omp_lock ? std::max(stall.begin, run_.begin) : run_.begin;
  const std::size_t allowed = std::clamp(credit_ / 2, fewest_steps, most_steps);
  Piece last_own;
  Piece last_theirs;
  std::size_t steps = 0;
  Time since;
  for (;; ++steps) {
    since = std::max({own->end, theirs->end, earliest});
    if (since == earliest || steps == allowed) break;
    // They were in step where one's wait for the other ended, or the wait of both for a third.
    const bool own_stall = own->end == since && own->is_stall();
    const bool their_stall = theirs->end == since && theirs->is_stall() && since <= stall.begin;
    if ((own_stall && own->partner == partner.id) ||
        (their_stall && (theirs->partner == waiter.id || (own_stall && own->partner == theirs->partner)))) {
      break;
    }
    if (own->end == since && (theirs->end < since || !own_stall || their_stall)) {
      last_own = *own;
      sum_of(last_own).own += last_own.length();
      own.step();
    } else {
      last_theirs = *theirs;
      add_partner(partner, last_theirs);
      theirs.step();
    }
  }
  credit_ -= std::min(steps, credit_);
  cut_off(since, last_own, last_theirs);
}

void Comparison::add_partner(const Timeline& partner, const Piece& piece) {
  if (piece.length() == Time{}) return;
  Sum& sum = sum_of(piece);
  sum.partner += piece.length();
  if (piece.is_stall()) partner_stalls_.push_back(piece);
  if (piece.length() > sum.longest.length()) sum.longest = {partner.thread, piece.begin, piece.end};
}

// The last piece taken from each thread may reach back too far.
void Comparison::cut_off(Time since, const Piece& own, const Piece& theirs) {
  if (own.length() > Time{} && own.begin < since) sum_of(own).own -= since - own.begin;
  if (theirs.length() == Time{} || theirs.begin >= since) return;
  sum_of(theirs).partner -= since - theirs.begin;
  if (theirs.is_stall()) partner_stalls_.back().begin = since;
}

class Search {
 public:
  Search(Run& run, const Selection& selection) : run_(run), selection_(selection), comparison_(run) {}

  std::vector<Blame> run();

 private:
  struct Sweep {
    Timeline* timeline;
    Rewind piece;
    bool is_selected;
    StallId settled = no_stall;  // The last that has had its turn.
    std::size_t chain = 0;
    bool is_due = false;
  };

  void queue_next_stall(Sweep& sweep);
  void order_due();
  void settle_due();
  Cost cost_of(Sweep& sweep);
  void settle(const Timeline& waiter, const Piece& stall, Cost cost);
  void blame(TimelineId timeline, ActivityId activity, WaitKind kind, Cost cost, const Span& span);

  Run& run_;
  const Selection& selection_;
  Comparison comparison_;
  std::vector<Sweep> sweeps_;
  std::priority_queue<std::pair<Time, TimelineId>> next_;
  std::vector<Sweep*> due_;  // Their stalls end at the same time.
  NumberMap<Blame> blames_;
};

std::vector<Blame> Search::run() {
  for (Timeline& timeline : run_.timelines)
    sweeps_.push_back({&timeline, Rewind(timeline, selection_.to), selection_.has_rank(timeline.thread.rank)});
  for (Sweep& sweep : sweeps_) queue_next_stall(sweep);
  while (!next_.empty()) {
    due_.clear();
    for (const Time end = next_.top().first; !next_.empty() && next_.top().first == end; next_.pop())
      due_.push_back(&sweeps_[next_.top().second]);
    if (due_.size() > 1) order_due();
    settle_due();
    for (Sweep* sweep : due_) {
      sweep->piece.step();
      queue_next_stall(*sweep);
    }
  }
  std::vector<Blame> all;
  for (const auto& [key, one] : blames_) all.push_back(one);
  return all;
}

void Search::queue_next_stall(Sweep& sweep) {
  Rewind& piece = sweep.piece;
  while (!piece.is_done() && (!piece->is_stall() || piece->length() == Time{})) piece.step();
  if (piece->end > run_.begin) next_.emplace(piece->end, sweep.timeline->id);
}

// A thread goes before the one that it waits for. The bound ends a cycle, which only wrong clocks can make.
void Search::order_due() {
  constexpr std::size_t longest_chain = 256;
  for (Sweep* sweep : due_) sweep->is_due = true;
  for (Sweep* sweep : due_) {
    sweep->chain = 0;
    for (const Sweep* link = sweep; link->is_due && sweep->chain < longest_chain; link = &sweeps_[link->piece->partner])
      ++sweep->chain;
  }
  for (Sweep* sweep : due_) sweep->is_due = false;
  std::ranges::sort(due_, std::greater{},
                    [](const Sweep* sweep) { return std::tuple(sweep->chain, sweep->piece->partner, sweep); });
}

void Search::settle_due() {
  for (auto first = due_.begin(); first != due_.end();) {
    const Sweep& sweep = **first;
    const Piece stall = *sweep.piece;
    Cost cost = cost_of(**first++);
    // The workers of a team sleep through the same time, so one comparison serves them all.
    for (; first != due_.end() && stall.kind == until_fork; ++first) {
      const Piece& other = *(*first)->piece;
      if (other.kind != until_fork || other.partner != stall.partner || other.begin != stall.begin) break;
      cost += cost_of(**first);
    }
    if (cost.total() > 0) settle(*sweep.timeline, stall, cost);
  }
}

Cost Search::cost_of(Sweep& sweep) {
  const Piece& stall = *sweep.piece;
  sweep.settled = stall.stall;
  Cost cost = sweep.timeline->stalls[stall.stall - 1].passed_on;
  if (sweep.is_selected) {
    (stall.kind == until_fork ? cost.idling : cost.waiting) +=
        static_cast<double>(selection_.overlap(stall.begin, stall.end).count());
  }
  return cost;
}

void Search::settle(const Timeline& waiter, const Piece& stall, Cost cost) {
  comparison_.compare(waiter, stall);
  Timeline& partner = *sweeps_[stall.partner].timeline;
  double excess = 0;
  for (const std::size_t key : comparison_.keys()) excess += comparison_[key].excess();
  if (excess == 0)
    return blame(partner.id, Activities::unrecorded, stall.kind, cost, {partner.thread, stall.begin, stall.end});

  for (const std::size_t key : comparison_.keys()) {
    const Comparison::Sum& sum = comparison_[key];
    if (key % 2 == 0 && sum.excess() > 0)
      blame(partner.id, static_cast<ActivityId>(key / 2), stall.kind, cost * (sum.excess() / excess), sum.longest);
  }
  for (const Piece& theirs : comparison_.partner_stalls()) {
    const Comparison::Sum& sum = comparison_[Comparison::key_of(theirs)];
    if (sum.excess() == 0) continue;
    const Cost share = cost * (sum.excess() / excess * static_cast<double>(theirs.length().count()) /
                               static_cast<double>(sum.partner.count()));
    // One that has had its turn, as wrong clocks can bring about, cannot pass anything on.
    const Sweep& sweep = sweeps_[partner.id];
    if (theirs.end < stall.end || (sweep.piece->stall == theirs.stall && sweep.settled != theirs.stall)) {
      partner.stalls.edit(theirs.stall - 1).passed_on += share;
    } else {
      blame(partner.id, theirs.activity, stall.kind, share, {partner.thread, theirs.begin, theirs.end});
    }
  }
}

void Search::blame(TimelineId timeline, ActivityId activity, WaitKind kind, Cost cost, const Span& span) {
  Blame& blamed = blames_[std::uint64_t{timeline} << 32 | activity];
  blamed.timeline = timeline;
  blamed.activity = activity;
  blamed.costs.at(static_cast<std::size_t>(kind)) += cost;
  if (cost.total() < blamed.worst_cost) return;
  blamed.worst_cost = cost.total();
  blamed.worst = span;
}

}  // namespace

std::vector<Blame> delay_costs(Run& run, const Selection& selection) { return Search(run, selection).run(); }

}  // namespace hpctrace::analysis::waits
