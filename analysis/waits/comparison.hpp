// Compares a waiting thread with its partner, back to when they were last in step, after Böhme, Geimer, Wolf and
// Arnold's delay costs. The wait's cost is shared among all that took the partner longer.
#pragma once

#include "analysis/waits/delay_graph.hpp"
#include "analysis/waits/excerpt.hpp"

namespace hpctrace::analysis::waits {

class Comparison {
 public:
  // The job has this many segments, on this many threads. Waits are looked at up to `until`.
  Comparison(const Run& run, std::uint64_t segments, std::uint64_t threads, Time until);

  // `own` is at the wait. `theirs` is a Rewind or an ExcerptRewind from its end, and is left where it stopped.
  template <class Theirs>
  void compare(const Timeline& waiter, Rewind own, Theirs& theirs);
  // Gives the wait the outcome of the last comparison, and its shares. There is at least one.
  void add_shares(WaitNode& node, std::vector<Share>& shares);

 private:
  struct Sum {
    Time own{};
    Time partner{};
    Time longest_begin{};  // Of the partner's longest piece.
    Time longest_end{};
    ThreadId longest_on;
    bool is_used = false;

    [[nodiscard]] double excess() const { return static_cast<double>(std::max(partner - own, Time{}).count()); }
  };

  struct Taken {
    Sum* sum = nullptr;
    Time begin{};
    bool has_length = false;
    bool is_wait = false;
  };

  // A wait is told apart from the rest of its call.
  static std::size_t key_of(const Piece& piece) { return 2 * std::size_t{piece.activity} + (piece.is_wait ? 1 : 0); }
  Sum& sum_of(const Piece& piece) {
    Sum& sum = sums_[key_of(piece)];
    if (!std::exchange(sum.is_used, true)) keys_.push_back(key_of(piece));
    return sum;
  }
  [[nodiscard]] std::size_t steps_allowed(const Timeline& waiter) const;
  Sum* add_partner(const Piece& piece);
  void cut_off(Time since, const Taken& own, const Taken& theirs);

  const Run& run_;
  double spare_steps_;  // For each thread.
  Time until_;
  Piece wait_;
  Time since_{};
  std::vector<Sum> sums_;
  std::vector<std::size_t> keys_;
  std::vector<Piece> partner_waits_;
};

}  // namespace hpctrace::analysis::waits
