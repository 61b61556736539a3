#include "analysis/replay/simulation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

namespace hpctrace::analysis::replay {
namespace {

// In nanoseconds, for each fix. The last is for none: wrong clocks and missing partners can give it a lead too.
using Leads = std::array<double, most_fixes + 1>;
using Index = std::uint32_t;
constexpr Index none = std::numeric_limits<Index>::max();

double nanoseconds(Time time) { return static_cast<double>(time.count()); }

template <class Do>
void for_each_in(FixSet fixes, const Do& action) {
  for (; fixes != 0; fixes &= fixes - 1) action(static_cast<std::size_t>(std::countr_zero(fixes)));
}

void hold_back(Leads& leads, const Leads& limits) {
  for (std::size_t fix = 0; fix < leads.size(); ++fix) leads[fix] = std::min(leads[fix], limits[fix]);
}

void add_to_all(Leads& leads, Time time) {
  for (double& lead : leads) lead += nanoseconds(time);
}

// Where one thread's progress bears on another's.
struct Link {
  enum class Kind : std::uint8_t {
    // The end of a wait.
    meeting,
    one_way,
    lock,
    fork,
    // The two ends of a message that came in time.
    sent,
    needed,
  };

  Time time;
  bool is_message_end = false;
  Index from = 0;
  Index to = 0;
  Kind kind{};
  Index message = 0;

  auto operator<=>(const Link&) const = default;
};
using Links = std::span<const Link>;

class Simulation {
 public:
  Simulation(const Scene& scene, std::span<const Fix> fixes, std::span<const Effect> effects);

  std::vector<double> run();

 private:
  struct Thread {
    const Track* track = nullptr;
    std::size_t pieces_left = 0;
    Time now{};
    FixSet fixes = 0;  // Those for its rank.
    Leads leads{};
    Leads spent{};  // In the activities of the fixes that compare threads.
    FixSet last_fixes = 0;
    Links released_by{};  // At this instant.
  };

  [[nodiscard]] Index index_of(ThreadId thread);
  [[nodiscard]] std::vector<Link> links();
  void link_waits(Index thread, std::vector<Link>& links);
  Thread& advance(Index thread, Time time);
  void release_all(Links links);
  void release(Links links);
  void level(std::size_t fix);
  void pass_message(const Link& link);
  [[nodiscard]] FixSet of_kind(Fix::Kind kind) const { return by_kind_.at(static_cast<std::size_t>(kind)); }

  const Scene& scene_;
  std::span<const Fix> fixes_;
  std::span<const Effect> effects_;
  std::array<FixSet, 5> by_kind_{};
  std::vector<Thread> threads_;
  NumberMap<Index> numbers_;  // From 1.
  std::vector<Thread*> group_;
  std::vector<double> amounts_;
  // The senders' leads, for messages on their way.
  std::vector<Leads> slots_;
  std::vector<Index> free_slots_;
  std::vector<Index> slot_of_;
};

Simulation::Simulation(const Scene& scene, std::span<const Fix> fixes, std::span<const Effect> effects)
    : scene_(scene), fixes_(fixes), effects_(effects), slot_of_(scene.dependencies.size()) {
  for (std::size_t fix = 0; fix < fixes.size(); ++fix)
    by_kind_.at(static_cast<std::size_t>(fixes[fix].kind)) |= 1 << fix;
  for (const Track& track : scene.tracks) {
    Thread& thread = threads_.emplace_back(Thread{&track, track.pieces.size(), scene.window.begin});
    numbers_[track.lifeline.thread.key()] = static_cast<Index>(threads_.size());
    for (std::size_t fix = 0; fix < fixes.size(); ++fix) {
      const std::vector<int>& ranks = fixes[fix].ranks;
      if (ranks.empty() || std::ranges::binary_search(ranks, track.lifeline.thread.rank)) thread.fixes |= 1 << fix;
    }
  }
}

Index Simulation::index_of(ThreadId thread) { return numbers_[thread.key()] - 1; }

std::vector<Link> Simulation::links() {
  std::vector<Link> links;
  for (Index thread = 0; thread < threads_.size(); ++thread) link_waits(thread, links);
  for (Index message = 0; message < scene_.dependencies.size(); ++message) {
    const auto& [waiter, enter, release] = scene_.dependencies[message];
    const Index from = index_of(release.thread);
    const Index to = index_of(waiter);
    if (from == none || to == none) continue;
    if (release.time >= enter) {
      links.push_back({release.time, false, from, to, Link::Kind::one_way});
    } else {
      links.push_back({release.time, true, from, to, Link::Kind::sent, message});
      links.push_back({enter, true, from, to, Link::Kind::needed, message});
    }
  }
  // They come in sorted runs, which a merge sort takes well and a quicksort badly.
  std::ranges::stable_sort(links,
                           [](const Link& a, const Link& b) { return a.time != b.time ? a.time < b.time : a < b; });
  return links;
}

void Simulation::link_waits(Index thread, std::vector<Link>& links) {
  using enum Link::Kind;
  const Track& track = *threads_[thread].track;
  const waits::Lifeline& life = track.lifeline;
  if (life.thread != life.parent && life.begin > scene_.window.begin && life.begin <= scene_.window.end) {
    if (const Index parent = index_of(life.parent); parent != none)
      links.push_back({life.begin, false, parent, thread, fork});
  }
  for (const waits::Piece& piece : track.pieces) {
    const Index from = piece.is_wait && !piece.goes_on ? index_of(piece.partner) : none;
    if (from == none) continue;
    const Link::Kind kind = piece.kind == until_fork                ? fork
                            : piece.kind == WaitKind::omp_lock      ? lock
                            : piece.kind == WaitKind::late_progress ? one_way
                            : effects_[piece.activity].is_meeting   ? meeting
                                                                    : one_way;
    links.push_back({piece.end, false, from, thread, kind});
  }
}

Simulation::Thread& Simulation::advance(Index index, Time time) {
  Thread& thread = threads_[index];
  for (; thread.pieces_left > 0; --thread.pieces_left) {
    const waits::Piece& piece = thread.track->pieces[thread.pieces_left - 1];
    if (piece.begin >= time) break;
    const Time passed = std::min(piece.end, time) - std::max(piece.begin, thread.now);
    if (piece.is_wait) {
      add_to_all(thread.leads, passed);
    } else {
      const Effect effect = effects_[piece.activity];
      const FixSet shortened = of_kind(Fix::Kind::shorten) | (effect.is_work ? 0 : of_kind(Fix::Kind::unlock));
      thread.last_fixes = effect.fixes & thread.fixes;
      for_each_in(thread.last_fixes, [&](std::size_t fix) {
        thread.spent[fix] += nanoseconds(passed);
        if ((shortened >> fix & 1) != 0) thread.leads[fix] += nanoseconds(passed) * (1 - fixes_[fix].kept);
      });
    }
    if (piece.end > time) break;
  }
  thread.now = time;
  return thread;
}

// A thread may end others' waits at the instant at which its own ends. Its own comes first.
void Simulation::release_all(Links links) {
  if (links.front().from == links.back().from) return release(links);
  std::map<Index, Links> groups;
  for (auto first = links.begin(); first != links.end();) {
    const Links group(first, std::ranges::upper_bound(first, links.end(), first->from, {}, &Link::from));
    for (const Link& link : group) threads_[link.to].released_by = group;
    groups[first->from] = group;
    first = group.end();
  }
  std::vector<Links> chain;
  while (!groups.empty()) {
    for (auto next = groups.begin(); next != groups.end();) {
      chain.push_back(groups.extract(next).mapped());
      const Links before = threads_[chain.back().front().from].released_by;
      const bool is_now = !before.empty() && before.front().time == links.front().time;
      next = is_now ? groups.find(before.front().from) : groups.end();
    }
    for (; !chain.empty(); chain.pop_back()) release(chain.back());
  }
}

// All the waits that one thread ends at one instant.
void Simulation::release(Links links) {
  const Time time = links.front().time;
  Thread& partner = advance(links.front().from, time);
  group_ = {&partner};
  bool crosses_ranks = false;
  for (const Link& link : links) {
    Thread& waiter = advance(link.to, time);
    if (link.kind > Link::Kind::one_way || group_.back() == &waiter) continue;
    group_.push_back(&waiter);
    crosses_ranks = crosses_ranks || waiter.track->lifeline.thread.rank != partner.track->lifeline.thread.rank;
  }
  if (group_.size() > 1) {
    using enum Fix::Kind;
    const FixSet within = (of_kind(share_among_threads) | of_kind(trim_among_threads)) & partner.fixes;
    for_each_in(crosses_ranks ? of_kind(share_among_ranks) : within, [&](std::size_t fix) { level(fix); });
  }
  for (const Link& link : links) {
    if (link.kind == Link::Kind::meeting) hold_back(partner.leads, threads_[link.to].leads);
  }
  for (const Link& link : links) {
    Leads& leads = threads_[link.to].leads;
    if (link.kind == Link::Kind::fork) {
      leads = partner.leads;
    } else if (link.kind == Link::Kind::lock) {
      Leads limits = partner.leads;
      for_each_in(partner.last_fixes & of_kind(Fix::Kind::unlock), [&](std::size_t fix) { limits[fix] = leads[fix]; });
      hold_back(leads, limits);
    } else {
      hold_back(leads, partner.leads);
    }
  }
}

// Moves or removes work that the group has already done.
void Simulation::level(std::size_t fix) {
  amounts_.clear();
  for (const Thread* member : group_) amounts_.push_back(member->spent[fix]);
  const double mean = std::accumulate(amounts_.begin(), amounts_.end(), 0.0) / static_cast<double>(amounts_.size());
  if (mean == 0) return;
  if (fixes_[fix].kind != Fix::Kind::trim_among_threads) {
    for (Thread* member : group_) member->leads[fix] += std::exchange(member->spent[fix], mean) - mean;
    return;
  }
  const auto median = amounts_.begin() + (std::ssize(amounts_) - 1) / 2;
  std::ranges::nth_element(amounts_, median);
  const double typical = std::min(*median, mean);
  for (Thread* member : group_) member->leads[fix] += std::max(std::exchange(member->spent[fix], 0) - typical, 0.0);
}

void Simulation::pass_message(const Link& link) {
  Index& slot = slot_of_[link.message];
  if (link.kind == Link::Kind::sent) {
    if (free_slots_.empty()) {
      free_slots_.push_back(static_cast<Index>(slots_.size()));
      slots_.emplace_back();
    }
    slot = free_slots_.back();
    free_slots_.pop_back();
    slots_[slot] = advance(link.from, link.time).leads;
  } else {
    add_to_all(slots_[slot], link.time - scene_.dependencies[link.message].release.time);
    hold_back(advance(link.to, link.time).leads, slots_[slot]);
    free_slots_.push_back(slot);
  }
}

std::vector<double> Simulation::run() {
  const std::vector<Link> all = links();
  for (auto first = all.begin(); first != all.end();) {
    if (first->is_message_end) {
      pass_message(*first++);
      continue;
    }
    const auto last = std::find_if(first, all.end(),
                                   [&](const Link& link) { return link.time != first->time || link.is_message_end; });
    release_all({first, last});
    first = last;
  }

  const Time end = scene_.window.end;
  Leads least;
  least.fill(nanoseconds(end - scene_.window.begin));
  for (Index index = 0; index < threads_.size(); ++index) {
    Thread& thread = advance(index, end);
    add_to_all(thread.leads, std::max(end - thread.track->lifeline.end, Time{}));
    if (thread.track->must_finish) hold_back(least, thread.leads);
  }
  std::vector<double> gains;
  for (std::size_t fix = 0; fix < fixes_.size(); ++fix) gains.push_back(least[fix] - least.back());
  return gains;
}

}  // namespace

std::vector<double> simulate(const Scene& scene, std::span<const Fix> fixes, std::span<const Effect> effects) {
  return Simulation(scene, fixes, effects).run();
}

}  // namespace hpctrace::analysis::replay
