// Divides all lost time among problems: each is what one fix would remove, in however many places it shows.
#pragma once

#include "analysis/findings/facts.hpp"
#include "analysis/findings/findings.hpp"
#include "core/events/mpi_meanings.hpp"

namespace hpctrace::analysis::findings {

// All the time that is lost through one activity.
struct Suspect {
  waits::ActivityId id = waits::Activities::unrecorded;
  Activity activity;
  Time caused{};   // Others' waiting and idling.
  Time starved{};  // The part of it that the lack of a core explains.
  Overhead own;
  std::array<Time, wait_kinds> by_kind{};  // What `caused` has beyond these began as idling.
  std::map<ThreadId, Time> by_thread;      // Of both costs.
  std::map<int, Time> length_by_rank;      // The time in the activity itself.
  Span worst;
  std::optional<Activity> after;  // The call or construct at which "code before" begins.

  [[nodiscard]] Time cost() const { return caused + own.time; }
};

struct Problem {
  Finding::Kind kind{};
  bool is_among_ranks = false;    // For an imbalance. Otherwise it is among the threads of a rank.
  std::vector<Suspect> suspects;  // Costliest first.

  // Those with at least half as much of the blame as the one with most.
  std::vector<int> ranks{};
  std::set<std::uint32_t> threads{};
  bool is_on_all_ranks = false;  // Or no few of them stand out.

  // Run time. The first is rough, and always there.
  Time estimate{};
  std::optional<Time> removed_gain{};  // Without the cause.
  std::optional<Time> shared_gain{};   // With the work spread evenly.

  Breakdown breakdown{};  // Of what it causes.

  [[nodiscard]] const Suspect& top() const { return suspects.front(); }
  [[nodiscard]] Time cost() const;
  [[nodiscard]] Time own_time() const;
  // Whether it is the program's own code that holds others up.
  [[nodiscard]] bool is_in_code() const;
  [[nodiscard]] std::uint64_t own_count() const;
  [[nodiscard]] bool is_polling() const;
  // Of the waits that it causes itself.
  [[nodiscard]] WaitKind main_wait() const;
  [[nodiscard]] std::optional<Time> gain() const { return std::max(removed_gain, shared_gain); }
};

// Costliest first.
std::vector<Problem> problems_in(const Facts& facts);

// Or frees one.
bool makes_window(const mpi::Meaning& meaning);
// Whether the activity is a construct whose work a schedule could spread.
bool shares_work(const Activity& activity);

}  // namespace hpctrace::analysis::findings
