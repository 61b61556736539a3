#include "analysis/hang/whereabouts.hpp"

#include <fmt/format.h>

#include "analysis/hang/last_samples.hpp"
#include "analysis/hang/locks.hpp"
#include "analysis/hang/mpi_wait.hpp"
#include "analysis/mpi/matching.hpp"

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
  SiteId site = unknown_site;
  PathId path = no_path;
  std::string doing{};
  bool is_in_mpi = false;
  bool is_settled = true;  // Or else its wait proves nothing.
};

using Views = std::map<std::uint32_t, ThreadView>;  // Of one rank's threads.

struct PlacedTraffic {
  void add(const Event& event) { add_at_place(traffic, event, catalog); }

  Traffic& traffic;
  const Catalog& catalog;
};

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
  Observer(MpiWaits& mpi, const Locks& locks, const LastSamples& samples, const trace::Catalog& catalog, Time end)
      : mpi_(mpi), locks_(locks), samples_(samples), catalog_(catalog), end_(end) {}

  [[nodiscard]] ThreadView view(ThreadId id, const Profile::Thread& thread) const {
    const auto interval = thread.polling_interval(end_);
    if (!interval && thread.slices.empty()) return with_sample(id, outside(thread));
    const Profile::OpenSlice& slice = interval ? thread.polls.front() : thread.slices.back();
    ThreadView found =
        slice.row->source == Source::mpi ? in_mpi(id, slice, interval.has_value()) : in_construct(id, slice);
    found.since = slice.since;
    found.row = slice.row;
    found.site = slice.place(catalog_);
    found.path = slice.path();
    found.is_in_mpi = slice.row->source == Source::mpi && !(interval > longest_polling_interval);
    found.is_settled = end_ - slice.since >= settling_time || found.wait.kind == Wait::Kind::for_workers;
    if (interval > longest_polling_interval) found.wait = {};
    if (found.is_in_mpi || found.wait.kind != Wait::Kind::none) return found;
    found.since = std::max(slice.since, thread.last_left.since);
    found = with_sample(id, std::move(found));
    found.since = slice.since;
    return found;
  }

  // Adds what the thread was doing, if it has been sampled since it came here.
  [[nodiscard]] ThreadView with_sample(ThreadId id, ThreadView view) const {
    const auto found = samples_.sights.find(id);
    if (found == samples_.sights.end() || found->second.time < view.since) return view;
    const LastSamples::Sight& sight = found->second;
    const SourceLine& line = catalog_.site(sight.origin.line);
    view.doing = fmt::format("{} in {}", sight.is_blocked ? "blocked" : "last sampled",
                             line.line != 0 ? line.brief() : line.function);
    view.path = sight.path;
    return view;
  }

  [[nodiscard]] Whereabouts::Place place_of(const ThreadView& view, std::optional<std::uint32_t> thread) const {
    return {.ranks = {},
            .thread = thread,
            .what = view.what,
            .duration = view.since ? std::optional(std::max(end_ - *view.since, Time{})) : std::nullopt,
            .site = catalog_.site(view.site),
            .doing = view.doing,
            .path = call_path(catalog_, view.path)};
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
                      .where = aborts ? at(view.site).substr(1) : (begins_with_name ? "in " : "") + view.what,
                      .site = catalog_.site(view.site),
                      .time = view.since.value_or(end_)},
            .abort = aborts ? view.row->name : "",
            .is_in_mpi = std::ranges::any_of(views, [](const auto& entry) { return entry.second.is_in_mpi; })};
  }

 private:
  [[nodiscard]] std::string at(SiteId site) const { return " at " + catalog_.site(site).place(); }

  [[nodiscard]] ThreadView outside(const Profile::Thread& thread) const {
    ThreadView found{"in its own code", std::nullopt, {}, {}};
    if (const Profile::OpenSlice& last = thread.last_left; last.row != nullptr) {
      found.site = last.place(catalog_);
      found.what += " after " + last.row->name + at(found.site);
      found.since = last.since;
      found.row = last.row;
    }
    return found;
  }

  [[nodiscard]] ThreadView in_mpi(ThreadId id, const Profile::OpenSlice& slice, bool is_polling) const {
    const Profile::Row& call = *slice.row;
    MpiWait found = mpi_.of(id, call.name, is_polling);
    return {(is_polling ? "polling with " : "") + call.name + found.detail + (found.detail.empty() ? "" : ",") +
                at(slice.place(catalog_)),
            std::nullopt, std::move(found.wait), std::move(found.clues)};
  }

  [[nodiscard]] ThreadView in_construct(ThreadId id, const Profile::OpenSlice& slice) const {
    const Profile::Row& construct = *slice.row;
    const bool waits =
        construct.source == Source::openmp && (construct.name.ends_with("barrier") || construct.name.ends_with("wait"));
    ThreadView found{(waits ? "" : "working in ") + construct.name + at(slice.place(catalog_)), std::nullopt, {}, {}};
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
  const LastSamples& samples_;
  const trace::Catalog& catalog_;
  Time end_;
};

class Places {
 public:
  // Ranks that run one function are in one place, though each is at another line of it.
  void add(int rank, const Whereabouts::Place& own) {
    std::vector<SourceLine> path = own.path;
    if (!own.doing.empty()) {
      while (!path.empty() && path.back().owner != Owner::program) path.pop_back();
      if (!path.empty()) std::tie(path.back().line, path.back().offset) = std::pair(0, 0U);
    }
    const auto [entry, is_new] = index_.try_emplace({own.thread, own.what, std::move(path)}, places_.size());
    if (is_new) places_.push_back(own);
    Whereabouts::Place& place = places_[entry->second];
    place.ranks.push_back(rank);
    place.duration = std::min(place.duration, own.duration);
  }
  std::vector<Whereabouts::Place> take() { return std::move(places_); }

 private:
  std::map<std::tuple<std::optional<std::uint32_t>, std::string, std::vector<SourceLine>>, std::size_t> index_;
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
  PlacedTraffic placed{traffic, trace.catalog()};
  LastSamples samples(profile, trace.catalog());
  Together all(profile, placed, locks, unfinalized, samples);
  Whereabouts result;
  result.integrity = trace.read(all);
  const trace::Integrity& integrity = result.integrity;
  traffic.finish(integrity);
  result.open_calls = open_calls(profile, trace.catalog(), integrity.end);

  std::set<int> ended;
  std::ranges::set_difference(integrity.ranks, integrity.unfinished_ranks, std::inserter(ended, ended.end()));
  MpiWaits mpi(profile, traffic, trace.catalog(), ended);
  const Observer observer(mpi, locks, samples, trace.catalog(), integrity.end);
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

  // A first thread that has made no call yet.
  for (const auto& [id, sight] : samples.sights) {
    if (id.thread == 0 && !ended.contains(id.rank) && !views.contains(id.rank) && !traffic.is_paused_at_end(id.rank))
      views[id.rank][id.thread] = observer.view(id, {});
  }

  Places places;
  std::map<ThreadId, Wait> waits;
  std::set<std::string> given;
  for (const int rank : integrity.ranks) {
    if (ended.contains(rank) || !views.contains(rank)) {
      const char* what = !ended.contains(rank)  ? "not being recorded"
                         : views.contains(rank) ? "exited without MPI_Finalize"
                                                : "ended normally";
      places.add(rank, {{}, std::nullopt, what, std::nullopt});
      continue;
    }
    for (const auto& [thread, view] : views[rank]) {
      places.add(rank, observer.place_of(view, views[rank].size() > 1 ? std::optional(thread) : std::nullopt));
      waits[{rank, thread}] = view.is_settled ? view.wait : Wait{};
      std::ranges::copy_if(view.clues, std::back_inserter(result.clues),
                           [&](const std::string& clue) { return view.is_settled && given.insert(clue).second; });
    }
    // Threads that make no call are shown while they run. They prove nothing about a deadlock.
    for (const auto& [id, sight] :
         std::ranges::subrange(samples.sights.lower_bound({rank, 0}), samples.sights.lower_bound({rank + 1, 0}))) {
      if (profile.threads().find(id) == nullptr && !views[rank].contains(id.thread) && !sight.is_blocked &&
          integrity.end - sight.time < 1s)
        places.add(rank,
                   observer.place_of(observer.with_sample(id, {"in its own code", std::nullopt, {}, {}}), id.thread));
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
