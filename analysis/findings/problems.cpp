#include "analysis/findings/problems.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;
using namespace std::chrono_literals;

// No schedule evens out a construct that is over this soon.
constexpr Time tiny_construct = 50us;

std::vector<Suspect> suspects_in(const Facts& facts) {
  std::map<waits::ActivityId, Suspect> all;
  const auto suspect_for = [&](const Activity& activity) -> Suspect& {
    const waits::ActivityId id = facts.activities.id_of(activity);
    const auto [entry, is_new] = all.try_emplace(id);
    if (is_new) std::tie(entry->second.id, entry->second.activity) = std::tie(id, activity);
    return entry->second;
  };

  std::map<waits::ActivityId, Time> worst_costs;
  for (const auto* causes : {&facts.diagnosis.causes, &facts.diagnosis.idle_causes}) {
    for (const Cause& cause : *causes) {
      Suspect& suspect = suspect_for(cause.activity);
      suspect.caused += cause.time;
      if (cause.breakdown.is_starved) suspect.starved += cause.time;
      suspect.by_thread[cause.thread] += cause.time;
      std::ranges::transform(suspect.by_kind, cause.by_kind, suspect.by_kind.begin(), std::plus{});
      if (Time& most = worst_costs[suspect.id]; cause.time > most)
        std::tie(most, suspect.worst) = std::tie(cause.time, cause.worst);
    }
  }
  for (const Overhead& overhead : facts.diagnosis.overheads) {
    Suspect& suspect = suspect_for(overhead.activity);
    suspect.own = overhead;
    if (4 * overhead.time > suspect.caused) suspect.worst = overhead.worst;
  }
  for (const waits::Tally& tally : facts.tallies) {
    const auto found = all.find(facts.activities[tally.activity].plain);
    if (tally.wait || found == all.end()) continue;
    Suspect& suspect = found->second;
    suspect.length_by_rank[tally.worst.thread.rank] += tally.time;
    if (suspect.own.time > Time{}) suspect.by_thread[tally.worst.thread] += tally.time;
  }

  std::vector<Suspect> sorted;
  for (auto& [id, suspect] : all) sorted.push_back(std::move(suspect));
  std::ranges::stable_sort(sorted, std::greater{}, &Suspect::cost);
  return sorted;
}

struct Class {
  Kind kind{};
  bool is_among_ranks = false;
  std::string key{};  // Suspects of a kind that agree in it are one problem.

  auto operator<=>(const Class&) const = default;
};

Class of_lock(const Suspect& suspect) { return {Kind::lock, false, std::to_string(suspect.activity.site)}; }

Class of_call(const Suspect& suspect) {
  const std::string& name = suspect.activity.name;
  if (!name.starts_with("MPI_"))
    return name.ends_with("_wait") && name != "taskgroup_wait" ? of_lock(suspect) : Class{Kind::runtime};
  const mpi::Meaning& meaning = mpi::meaning_of(name);
  if (meaning.role == mpi::Role::initialize || meaning.ends_world) return {Kind::startup};
  if (meaning.group == "io") return {Kind::io};
  if (makes_window(meaning)) return {Kind::communication, false, "windows"};
  const bool stands_alone = meaning.group == "collectives" || meaning.group == "other";
  return {Kind::communication, false, stands_alone ? meaning.operation : std::string(meaning.group)};
}

// A kernel is one problem wherever it is launched. So are all starts, and all waits for work that is not seen.
Class of_device(const Activity& activity) {
  const bool is_work = activity.kind == Activity::Kind::device_kernel || activity.kind == Activity::Kind::device_copy;
  return {Kind::device, false, is_work ? "work " + activity.name : std::to_string(static_cast<int>(activity.kind))};
}

class Classifier {
 public:
  explicit Classifier(const Facts& facts)
      : facts_(facts),
        without_mpi_(facts.integrity.unseen_ranks(Runtime::mpi)),
        without_openmp_(facts.integrity.unseen_ranks(Runtime::openmp)) {
    for (const Profile::Row& row : facts.profile) {
      if (row.source != Source::openmp) continue;
      Facts::Count& sum = constructs_[{row.name, row.site}];
      sum = {sum.count + row.count, sum.time + row.time};
    }
  }

  [[nodiscard]] Class operator()(const Suspect& suspect) const {
    if (suspect.activity.kind == Activity::Kind::unknown) return {Kind::unseen};
    if (suspect.activity.concerns_device()) return of_device(suspect.activity);
    if (suspect.activity.kind != Activity::Kind::call)
      return 2 * suspect.starved > suspect.caused ? Class{Kind::shared_core} : of_work(suspect);
    if (is_stuck(suspect)) return {Kind::stopped};
    // For the rest of such a call, it is mostly the other end that has no core.
    return facts_.is_crowded && 3 * suspect.own.without_core > suspect.own.time ? Class{Kind::shared_core}
                                                                                : of_call(suspect);
  }

 private:
  // Much of its time lies in a call that never returned.
  [[nodiscard]] bool is_stuck(const Suspect& suspect) const {
    const Span& worst = suspect.own.worst;
    const auto open = std::ranges::equal_range(facts_.open_calls, worst.thread, {}, &OpenCall::thread);
    return std::ranges::any_of(open, [&](const OpenCall& call) {
      return call.name == suspect.activity.name && call.place == suspect.activity.site &&
             2 * call.duration >= worst.length();
    });
  }

  // One delay holds up its own team and other ranks too. So each cost is taken per thread that can suffer it.
  [[nodiscard]] Class of_work(const Suspect& suspect) const {
    double of_ranks = 0;
    double of_team = 0;
    for (std::size_t kind = 0; kind < wait_kinds; ++kind)
      (is_mpi(static_cast<WaitKind>(kind)) ? of_ranks : of_team) += to_seconds(suspect.by_kind.at(kind));
    double idling = to_seconds(suspect.caused) - of_ranks - of_team;
    const double at_locks = to_seconds(suspect.by_kind.at(static_cast<std::size_t>(WaitKind::omp_lock)));
    const bool is_locked = 3 * at_locks > of_team;
    const double team = facts_.threads_per_rank();
    of_ranks /= std::max(static_cast<double>(facts_.threads) - team, 1.0);
    of_team /= std::max(team - 1, 1.0);
    idling /= std::max(team - 1, 1.0);

    if (of_team > 0 && 2 * of_team >= of_ranks && of_team >= idling) {
      if (is_locked) return of_lock(suspect);
      if (is_tiny(suspect)) return {Kind::runtime};
      const bool is_kernel = suspect.activity.kind == Activity::Kind::kernel;
      return {Kind::imbalance, false, std::to_string(suspect.activity.site) + (is_kernel ? suspect.activity.name : "")};
    }
    // What looks like the program's own code may be MPI calls or parallel regions that passed us by.
    const int rank = suspect.worst.thread.rank;
    if (without_mpi_.contains(rank)) return {Kind::unseen};
    // All ranks run serial code at once, so its idling is taken per rank.
    if (2 * of_ranks >= idling / static_cast<double>(facts_.ranks)) return {Kind::imbalance, true};
    if (without_openmp_.contains(rank)) return {Kind::unseen};
    // Each long stretch needs a fix of its own. The short ones add up to one problem.
    return {Kind::serial, false, facts_.share_of(suspect.cost()) < 0.02 ? "" : std::to_string(suspect.id)};
  }

  [[nodiscard]] bool is_tiny(const Suspect& suspect) const {
    const auto found = constructs_.find({suspect.activity.name, suspect.activity.site});
    return suspect.activity.kind == Activity::Kind::construct && found != constructs_.end() &&
           found->second.count >= 1000 && found->second.mean() < tiny_construct &&
           10 * suspect.worst.length() < found->second.time;
  }

  const Facts& facts_;
  std::set<int> without_mpi_;
  std::set<int> without_openmp_;
  std::map<std::pair<std::string_view, SiteId>, Facts::Count> constructs_;
};

std::map<int, double> blame_by_rank(std::span<const Suspect> suspects) {
  std::map<int, double> blame;
  for (const Suspect& suspect : suspects) {
    for (const auto& [thread, time] : suspect.by_thread) blame[thread.rank] += to_seconds(time);
  }
  return blame;
}

// Tells whether a suspect among ranks belongs to the problem of a costlier one.
class Likeness {
 public:
  Likeness(const Facts& facts, const Suspect& suspect)
      : blame_(blame_by_rank({&suspect, 1})),
        cost_(suspect.cost()),
        is_construct_(suspect.activity.kind == Activity::Kind::construct),
        is_whole_stretch_(suspect.activity.name.starts_with("MPI_") ||
                          suspect.activity.kind == Activity::Kind::kernel) {
    const int worst = std::ranges::max_element(blame_, {}, [](const auto& entry) { return entry.second; })->first;
    Time own{};
    Time others{};
    for (const auto& [rank, time] : suspect.length_by_rank) (rank == worst ? own : others) += time;
    is_moderate_ = own * static_cast<Time::rep>(facts.integrity.ranks.size() - 1) < 3 * others;
    for (const auto& [rank, blame] : blame_) norm_ = std::hypot(norm_, blame);
  }

  // OpenMP constructs cut one stretch of work into many. Ranks with more to do are somewhat slower in every stretch.
  [[nodiscard]] bool takes(const Likeness& lesser) const {
    double product = 0;
    for (const auto& [rank, blame] : lesser.blame_) product += blame_.contains(rank) ? blame * blame_.at(rank) : 0;
    // Blame goes to the latest rank alone, so among ranks that are all slow it varies from construct to construct.
    const double alike = is_construct_ && lesser.is_construct_ ? 0.5 : 0.8;
    const bool are_same_ranks = product >= alike * norm_ * lesser.norm_;
    return are_same_ranks && (!is_whole_stretch_ || !lesser.is_whole_stretch_ || 10 * lesser.cost_ < cost_ ||
                              (is_moderate_ && lesser.is_moderate_));
  }

 private:
  std::map<int, double> blame_;
  double norm_ = 0;
  Time cost_;
  bool is_construct_;
  bool is_whole_stretch_;
  bool is_moderate_ = false;
};

void find_culprits(const Facts& facts, Problem& problem) {
  const std::map<int, double> blame = blame_by_rank(problem.suspects);
  double most = 0;
  double all = 0;
  double theirs = 0;
  for (const auto& [rank, part] : blame) std::tie(most, all) = std::pair(std::max(most, part), all + part);
  for (const auto& [rank, part] : blame) {
    if (2 * part < most) continue;
    problem.ranks.push_back(rank);
    theirs += part;
  }
  problem.is_on_all_ranks = problem.ranks.size() >= facts.integrity.ranks.size() || 2 * theirs < all;
  if (problem.is_on_all_ranks) {
    problem.ranks.clear();
    for (const auto& [rank, part] : blame) problem.ranks.push_back(rank);
  }

  std::map<std::uint32_t, Time> by_number;
  Time longest{};
  for (const auto& [thread, time] : problem.top().by_thread)
    longest = std::max(longest, by_number[thread.thread] += time);
  for (const auto& [number, time] : by_number) {
    if (2 * time >= longest) problem.threads.insert(number);
  }
}

template <class Value, class Part>
Value sum_of(const std::vector<Suspect>& suspects, Part part) {
  return std::transform_reduce(suspects.begin(), suspects.end(), Value{}, std::plus{}, part);
}

}  // namespace

Time Problem::cost() const { return sum_of<Time>(suspects, std::mem_fn(&Suspect::cost)); }

Time Problem::own_time() const {
  return sum_of<Time>(suspects, [](const Suspect& one) { return one.own.time; });
}

std::uint64_t Problem::own_count() const {
  return sum_of<std::uint64_t>(suspects, [](const Suspect& one) { return one.own.count; });
}

bool Problem::is_in_code() const {
  return (kind == Kind::imbalance || kind == Kind::serial || kind == Kind::lock) && 2 * own_time() < cost();
}

bool Problem::is_polling() const {
  return kind == Kind::communication && mpi::meaning_of(top().activity.name).is_poll();
}

WaitKind Problem::main_wait() const {
  std::array<Time, wait_kinds> sums{};
  for (std::size_t wait = 0; wait < wait_kinds; ++wait) {
    if (is_mpi(static_cast<WaitKind>(wait)) == is_among_ranks)
      sums.at(wait) = sum_of<Time>(suspects, [wait](const Suspect& one) { return one.by_kind.at(wait); });
  }
  return static_cast<WaitKind>(std::ranges::max_element(sums) - sums.begin());
}

bool makes_window(const mpi::Meaning& meaning) {
  const std::string& call = meaning.operation;
  return call.starts_with("Win_allocate") || call == "Win_create" || call == "Win_create_dynamic" || call == "Win_free";
}

bool shares_work(const Activity& activity) {
  if (activity.kind == Activity::Kind::kernel) return true;
  static const std::set<std::string_view> others{"sections", "workshare", "distribute", "single", "masked"};
  return activity.kind == Activity::Kind::construct &&
         (activity.name.ends_with("loop") || others.contains(activity.name));
}

std::vector<Problem> problems_in(const Facts& facts) {
  // More patterns of late ranks than this are chance, and make one problem.
  constexpr std::size_t most_patterns = 12;
  const Classifier class_of(facts);
  std::map<Class, Problem> by_class;
  std::vector<Likeness> patterns;
  for (Suspect& suspect : suspects_in(facts)) {
    Class found = class_of(suspect);
    if (found.is_among_ranks) {
      Likeness own(facts, suspect);
      const auto like = std::ranges::find_if(patterns, [&](const Likeness& other) { return other.takes(own); });
      found.key = std::to_string(like - patterns.begin());
      if (like == patterns.end() && patterns.size() < most_patterns) patterns.push_back(std::move(own));
    }
    Problem& problem = by_class.try_emplace(found, Problem{found.kind, found.is_among_ranks, {}}).first->second;
    problem.suspects.push_back(std::move(suspect));
  }
  std::vector<Problem> problems;
  for (auto& [found, problem] : by_class) find_culprits(facts, problems.emplace_back(std::move(problem)));
  std::ranges::stable_sort(problems, std::greater{}, &Problem::cost);
  return problems;
}

}  // namespace hpctrace::analysis::findings
