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
};

class Observer {
 public:
  Observer(const MpiWaits& mpi, const Locks& locks, const trace::Catalog& catalog, Time end)
      : mpi_(mpi), locks_(locks), catalog_(catalog), end_(end) {}

  [[nodiscard]] ThreadView view(ThreadId id, const Profile::Thread& thread) const {
    const auto interval = thread.polling_interval(end_);
    if (!interval && thread.slices.empty()) return outside(thread);
    const Profile::OpenSlice& slice = interval ? thread.polls.front() : thread.slices.back();
    ThreadView found =
        slice.row->source == Source::mpi ? in_mpi(id, *slice.row, interval.has_value()) : in_construct(id, *slice.row);
    found.since = slice.since;
    if (end_ - slice.since < settling_time && found.wait.kind != Wait::Kind::for_workers)
      found = {found.what, found.since, {}, {}};
    if (interval > longest_polling_interval) found.wait = {};
    return found;
  }

 private:
  [[nodiscard]] std::string at(SiteId site) const { return " at " + catalog_.site(site).place(); }

  [[nodiscard]] ThreadView outside(const Profile::Thread& thread) const {
    ThreadView found{"in its own code", std::nullopt, {}, {}};
    if (const Profile::OpenSlice& last = thread.last_left; last.row != nullptr) {
      found.what += " after " + last.row->name + at(last.row->site);
      found.since = last.since;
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

  const MpiWaits& mpi_;
  const Locks& locks_;
  const trace::Catalog& catalog_;
  Time end_;
};

class Places {
 public:
  void add(int rank, std::optional<std::uint32_t> thread, const std::string& what, std::optional<Time> duration = {}) {
    const auto [entry, is_new] = index_.try_emplace({thread, what}, places_.size());
    if (is_new) places_.push_back({{}, thread, what, duration});
    Whereabouts::Place& place = places_[entry->second];
    place.ranks.push_back(rank);
    place.duration = std::min(place.duration, duration);
  }
  std::vector<Whereabouts::Place> take() { return std::move(places_); }

 private:
  std::map<std::pair<std::optional<std::uint32_t>, std::string>, std::size_t> index_;
  std::vector<Whereabouts::Place> places_;
};

}  // namespace

Whereabouts find_whereabouts(trace::Trace& trace) {
  Profile profile;
  Traffic traffic({});
  Locks locks;
  Together all(profile, traffic, locks);
  Whereabouts result;
  result.integrity = trace.read(all);
  const trace::Integrity& integrity = result.integrity;
  traffic.finish(integrity);
  result.open_calls = open_calls(profile, trace.catalog(), integrity.end);

  std::set<int> ended;
  std::ranges::set_difference(integrity.ranks, integrity.unfinished_ranks, std::inserter(ended, ended.end()));
  const MpiWaits mpi(profile, traffic, trace.catalog(), ended);
  const Observer observer(mpi, locks, trace.catalog(), integrity.end);
  std::map<int, std::map<std::uint32_t, ThreadView>> views;
  for (const auto& [id, thread] : profile.threads()) {
    const bool is_idle = thread.is_worker && thread.slices.empty();
    if (!is_idle && !thread.has_ended && !ended.contains(id.rank))
      views[id.rank][id.thread] = observer.view(id, thread);
  }

  Places places;
  std::map<ThreadId, Wait> waits;
  std::set<std::string> given;
  for (const int rank : integrity.ranks) {
    if (ended.contains(rank) || traffic.is_paused_at_end(rank) || views[rank].empty()) {
      places.add(rank, std::nullopt, ended.contains(rank) ? "ended normally" : "not being recorded");
      continue;
    }
    for (const auto& [thread, view] : views[rank]) {
      places.add(rank, views[rank].size() > 1 ? std::optional(thread) : std::nullopt, view.what,
                 view.since ? std::optional(std::max(integrity.end - *view.since, Time{})) : std::nullopt);
      waits[{rank, thread}] = view.wait;
      std::ranges::copy_if(view.clues, std::back_inserter(result.clues),
                           [&](const std::string& clue) { return given.insert(clue).second; });
    }
  }
  result.places = places.take();
  result.deadlock = find_deadlock(waits, ended);
  return result;
}

}  // namespace hpctrace::analysis
