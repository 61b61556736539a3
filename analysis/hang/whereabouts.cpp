#include "analysis/hang/whereabouts.hpp"

#include <fmt/format.h>

#include "analysis/hang/locks.hpp"
#include "analysis/hang/mpi_wait.hpp"

namespace hpctrace::analysis {
namespace {

using namespace std::chrono_literals;

// A call that has lasted less may be about to return by itself, as a buffered send does.
constexpr Time settling_time = 300ms;
// A thread that polls less often may well be working in between.
constexpr Time longest_polling_interval = 20ms;

struct ThreadView {
  std::string what;
  std::optional<Time> since;
  Wait wait;
  std::vector<std::string> clues;
  const Profile::Row* row = nullptr;  // What it is in, or has last left.
  bool is_in_mpi = false;
  bool is_settled = true;  // Or else its wait proves nothing.
};

using Views = std::map<std::uint32_t, ThreadView>;  // Of one rank's threads.

// The ranks that have begun MPI and not ended it.
class Unfinalized {
 public:
  void add(const Event& event) {
    if (event.is(core::finalized)) ranks_.erase(event.rank);
    if (!event.type->is_mpi()) return;
    const mpi::Meaning& meaning = forms_[*event.type].meaning;
    if (meaning.begins_world) ranks_.insert(event.rank);
    if (meaning.ends_world) ranks_.erase(event.rank);
  }
  [[nodiscard]] bool contains(int rank) const { return ranks_.contains(rank); }

 private:
  PerType<CallForm> forms_;
  std::set<int> ranks_;
};

class Observer {
 public:
  Observer(MpiWaits& mpi, const Locks& locks, const trace::Catalog& catalog, Time end)
      : mpi_(mpi), locks_(locks), catalog_(catalog), end_(end) {}

  [[nodiscard]] ThreadView view(ThreadId id, const Profile::Thread& thread) const {
    const auto interval = thread.polling_interval(end_);
    if (!interval && thread.slices.empty()) return outside(thread);
    const Profile::OpenSlice& slice = interval ? thread.polls.front() : thread.slices.back();
    ThreadView found =
        slice.row->source == Source::mpi ? in_mpi(id, *slice.row, interval.has_value()) : in_construct(id, *slice.row);
    found.since = slice.since;
    found.row = slice.row;
    found.is_in_mpi = slice.row->source == Source::mpi && !(interval > longest_polling_interval);
    found.is_settled = end_ - slice.since >= settling_time || found.wait.kind == Wait::Kind::for_workers;
    if (interval > longest_polling_interval) found.wait = {};
    return found;
  }

  [[nodiscard]] SourceLine site_of(const ThreadView& view) const {
    return catalog_.site(view.row != nullptr ? view.row->site : unknown_site);
  }

  // By the thread that aborts, or else by the first that is not waiting.
  [[nodiscard]] LastSight last_sight(int rank, const Views& views) const {
    const auto weight = [](const Views::value_type& entry) {
      const ThreadView& view = entry.second;
      if (view.is_in_mpi && mpi::meaning_of(view.row->name).aborts) return 2;
      return !view.is_in_mpi && view.wait.kind == Wait::Kind::none ? 1 : 0;
    };
    const auto& chosen = *std::ranges::max_element(views, {}, weight);
    const ThreadView& view = chosen.second;
    const bool aborts = weight(chosen) == 2;
    const bool begins_with_name = view.row != nullptr && view.what.starts_with(view.row->name);
    return {.place = {.rank = rank,
                      .how = {},
                      .where = aborts ? at(view.row->site).substr(1) : (begins_with_name ? "in " : "") + view.what,
                      .site = site_of(view),
                      .time = view.since.value_or(end_)},
            .abort = aborts ? view.row->name : "",
            .is_in_mpi = std::ranges::any_of(views, [](const auto& entry) { return entry.second.is_in_mpi; })};
  }

 private:
  [[nodiscard]] std::string at(SiteId site) const { return " at " + catalog_.site(site).place(); }

  [[nodiscard]] ThreadView outside(const Profile::Thread& thread) const {
    ThreadView found{"in its own code", std::nullopt, {}, {}};
    if (const Profile::OpenSlice& last = thread.last_left; last.row != nullptr) {
      found.what += " after " + last.row->name + at(last.row->site);
      found.since = last.since;
      found.row = last.row;
    }
    return found;
  }

  [[nodiscard]] ThreadView in_mpi(ThreadId id, const Profile::Row& call, bool is_polling) const {
    MpiWait found = mpi_.of(id, call.name, is_polling);
    return {(is_polling ? "polling with " : "") + call.name + found.detail + (found.detail.empty() ? "" : ",") +
                at(call.site),
            std::nullopt, std::move(found.wait), std::move(found.clues)};
  }

  [[nodiscard]] ThreadView in_construct(ThreadId id, const Profile::Row& construct) const {
    const bool waits =
        construct.source == Source::openmp && (construct.name.ends_with("barrier") || construct.name.ends_with("wait"));
    ThreadView found{(waits ? "" : "working in ") + construct.name + at(construct.site), std::nullopt, {}, {}};
    if (const auto holder = locks_.holder_awaited_by(id)) {
      found.wait = {.kind = Wait::Kind::for_lock, .lock_holder = holder->thread, .needs = {}};
      found.clues.push_back(fmt::format("On rank {}, thread {} waits for a lock held by thread {}, which took it{}.",
                                        id.rank, id.thread, holder->thread, at(holder->site)));
    } else if (waits && (construct.name.starts_with("task") || construct.name.ends_with("barrier"))) {
      found.wait.kind = Wait::Kind::for_workers;
    }
    return found;
  }

  MpiWaits& mpi_;
  const Locks& locks_;
  const trace::Catalog& catalog_;
  Time end_;
};

class Places {
 public:
  void add(int rank, std::optional<std::uint32_t> thread, const std::string& what, std::optional<Time> duration = {},
           SourceLine site = {}) {
    const auto [entry, is_new] = index_.try_emplace({thread, what}, places_.size());
    if (is_new) places_.push_back({{}, thread, what, duration, std::move(site)});
    Whereabouts::Place& place = places_[entry->second];
    place.ranks.push_back(rank);
    place.duration = std::min(place.duration, duration);
  }
  std::vector<Whereabouts::Place> take() { return std::move(places_); }

 private:
  std::map<std::pair<std::optional<std::uint32_t>, std::string>, std::size_t> index_;
  std::vector<Whereabouts::Place> places_;
};

std::set<int> awaited_ranks(const std::map<int, Views>& views) {
  std::set<NeedPtr> needs;
  for (const auto& [rank, threads] : views) {
    for (const auto& [thread, view] : threads) needs.insert(view.wait.needs.begin(), view.wait.needs.end());
  }
  std::set<int> ranks;
  for (const NeedPtr& need : needs) ranks.insert(need->ranks.begin(), need->ranks.end());
  return ranks;
}

}  // namespace

Whereabouts find_whereabouts(trace::Trace& trace) {
  Profile profile;
  Traffic traffic({});
  Locks locks;
  Unfinalized unfinalized;
  Together all(profile, traffic, locks, unfinalized);
  Whereabouts result;
  result.integrity = trace.read(all);
  const trace::Integrity& integrity = result.integrity;
  traffic.finish(integrity);
  result.open_calls = open_calls(profile, trace.catalog(), integrity.end);

  std::set<int> ended;
  std::ranges::set_difference(integrity.ranks, integrity.unfinished_ranks, std::inserter(ended, ended.end()));
  MpiWaits mpi(profile, traffic, trace.catalog(), ended);
  const Observer observer(mpi, locks, trace.catalog(), integrity.end);
  // Where all have ended, none has left the others behind.
  const auto has_left_early = [&](int rank) {
    return ended.contains(rank) && unfinalized.contains(rank) && !integrity.unfinished_ranks.empty();
  };
  std::map<int, Views> views;
  for (const auto& [id, thread] : profile.threads()) {
    const bool is_idle = thread.is_worker && thread.slices.empty();
    const bool is_there = has_left_early(id.rank) || (!thread.has_ended && !ended.contains(id.rank));
    if (id.location().is_thread() && !is_idle && is_there && !traffic.is_paused_at_end(id.rank))
      views[id.rank][id.thread] = observer.view(id, thread);
  }

  Places places;
  std::map<ThreadId, Wait> waits;
  std::set<std::string> given;
  for (const int rank : integrity.ranks) {
    if (ended.contains(rank) || !views.contains(rank)) {
      places.add(rank, std::nullopt,
                 !ended.contains(rank)  ? "not being recorded"
                 : views.contains(rank) ? "exited without MPI_Finalize"
                                        : "ended normally");
      continue;
    }
    for (const auto& [thread, view] : views[rank]) {
      places.add(rank, views[rank].size() > 1 ? std::optional(thread) : std::nullopt, view.what,
                 view.since ? std::optional(std::max(integrity.end - *view.since, Time{})) : std::nullopt,
                 observer.site_of(view));
      waits[{rank, thread}] = view.is_settled ? view.wait : Wait{};
      std::ranges::copy_if(view.clues, std::back_inserter(result.clues),
                           [&](const std::string& clue) { return view.is_settled && given.insert(clue).second; });
    }
  }
  result.places = places.take();
  result.deadlock = find_deadlock(waits, ended);

  const std::set<int> awaited = awaited_ranks(views);
  std::vector<LastSight> sights;
  for (const int rank : integrity.ranks) {
    if (views.contains(rank)) {
      sights.push_back(observer.last_sight(rank, views[rank]));
      sights.back().skipped_finalize = has_left_early(rank);
      sights.back().is_awaited = awaited.contains(rank);
    } else if (!ended.contains(rank)) {
      sights.emplace_back().place = {rank, {}, "in code that was not recorded", {}, integrity.end};
    }
  }
  result.deaths = find_deaths(sights, integrity, !result.deadlock.cycle.empty());
  return result;
}

}  // namespace hpctrace::analysis
