#include "analysis/waits/comparison.hpp"

namespace hpctrace::analysis::waits {
namespace {

// A thread with many partners is compared again for each. These keep the whole search linear in the trace.
constexpr double passes = 16;
constexpr double fewest_steps = 256;
constexpr double most_steps = 4 << 20;
// Of more waits than this, a share goes to an even sample.
constexpr std::size_t most_waits_shared = 256;

}  // namespace

Comparison::Comparison(const Run& run, std::uint64_t segments, std::uint64_t threads, Time until)
    : run_(run),
      spare_steps_((most_steps + passes * static_cast<double>(segments)) /
                   static_cast<double>(std::max<std::uint64_t>(threads, 1))),
      until_(until),
      sums_(2 * run.activities.size()) {}

// A thread's steps go to its waits by their length.
std::size_t Comparison::steps_allowed(const Timeline& waiter) const {
  const double steps = spare_steps_ + passes * static_cast<double>(waiter.segments.size());
  const double part = static_cast<double>(wait_.length().count()) /
                      static_cast<double>(std::max(waiter.waited, wait_.length()).count());
  return static_cast<std::size_t>(std::min(fewest_steps + steps * part, most_steps));
}

template <class Theirs>
void Comparison::compare(const Timeline& waiter, Rewind own, Theirs& theirs) {
  for (const std::size_t key : keys_) sums_[key] = {};
  keys_.clear();
  partner_waits_.clear();
  const Piece wait = wait_ = *own;
  own.widen(Rewind::with_origin);
  own.step();
  // What a lock's holder did before the wait began has not prolonged it.
  const Time earliest = wait.kind == WaitKind::omp_lock ? std::max(wait.begin, run_.begin) : run_.begin;
  Taken last_own;
  Taken last_theirs;
  Time since;
  for (std::size_t steps_left = steps_allowed(waiter);; --steps_left) {
    since = std::max({own->end, theirs->end, earliest});
    if (since == earliest || steps_left == 0) break;
    // From here back they have one past: one has started the other, or a third has started both.
    if (theirs->end == own->end && theirs->thread == own->thread) break;
    // They were in step where one's wait for the other ended, or the wait of both for a third.
    const bool own_wait = own->end == since && own->is_wait;
    const bool their_wait = theirs->end == since && theirs->is_wait && since <= wait.begin;
    if ((own_wait && (own->partner == wait.partner || own->partner == theirs->thread)) ||
        (their_wait && (theirs->partner == waiter.thread || theirs->partner == own->thread ||
                        (own_wait && own->partner == theirs->partner)))) {
      break;
    }
    if (own->end == since && (theirs->end < since || !own_wait || their_wait)) {
      last_own = {&sum_of(*own), own->begin, own->length() > Time{}, own->is_wait};
      last_own.sum->own += own->length();
      own.step();
    } else {
      last_theirs = {add_partner(*theirs), theirs->begin, theirs->length() > Time{}, theirs->is_wait};
      theirs.step();
    }
  }
  since_ = since;
  cut_off(since, last_own, last_theirs);
}

template void Comparison::compare(const Timeline&, Rewind, Rewind&);
template void Comparison::compare(const Timeline&, Rewind, ExcerptRewind&);

inline Comparison::Sum* Comparison::add_partner(const Piece& piece) {
  if (piece.length() == Time{}) return nullptr;
  Sum& sum = sum_of(piece);
  sum.partner += piece.length();
  if (piece.is_wait) partner_waits_.push_back(piece);
  if (piece.length() > sum.longest_end - sum.longest_begin) {
    sum.longest_begin = piece.begin;
    sum.longest_end = piece.end;
    sum.longest_on = piece.thread;
  }
  return &sum;
}

// The last piece taken from each thread may reach back too far.
inline void Comparison::cut_off(Time since, const Taken& own, const Taken& theirs) {
  if (own.has_length && own.begin < since) own.sum->own -= since - own.begin;
  if (!theirs.has_length || theirs.begin >= since) return;
  theirs.sum->partner -= since - theirs.begin;
  if (theirs.is_wait) partner_waits_.back().begin = since;
}

void Comparison::add_shares(WaitNode& node, std::vector<Share>& shares) {
  double excess = 0;
  double in_waits = 0;
  Time net{};
  for (const std::size_t key : keys_) {
    excess += sums_[key].excess();
    if (key % 2 != 0) in_waits += sums_[key].excess();
    if (key % 2 == 0) net += sums_[key].partner - sums_[key].own;
  }
  node.since = since_;
  // Activities overstate the excess where the two do the same work on their ways to different calls. Functions net it.
  if (const double in_work = excess - in_waits; 20 * in_work > excess)
    node.excess = std::max(std::chrono::round<Time>(net * (excess / in_work)), wait_.length() / 2);
  if (excess == 0) return shares.push_back({wait_.begin, wait_.end, 1, wait_.partner});

  double so_far = 0;
  for (const std::size_t key : keys_) {
    const Sum& sum = sums_[key];
    if (key % 2 != 0 || sum.excess() == 0) continue;
    so_far += sum.excess() / excess;
    shares.push_back({sum.longest_begin, sum.longest_end, so_far, sum.longest_on, static_cast<ActivityId>(key / 2)});
  }
  const double least = partner_waits_.size() > most_waits_shared ? in_waits / excess / most_waits_shared : 0;
  double given = so_far;
  for (const Piece& theirs : partner_waits_) {
    const Sum& sum = sums_[key_of(theirs)];
    if (sum.excess() == 0) continue;
    so_far +=
        sum.excess() / excess * static_cast<double>(theirs.length().count()) / static_cast<double>(sum.partner.count());
    if (so_far - given < least) continue;
    given = so_far;
    // One that outlasts the wait which it seems to have ended shows only that the clocks are wrong.
    shares.push_back(
        {theirs.begin, theirs.end, so_far, theirs.thread, theirs.activity, !theirs.goes_on || theirs.end == until_});
  }
  shares.back().fraction_so_far = 1;
}

}  // namespace hpctrace::analysis::waits
