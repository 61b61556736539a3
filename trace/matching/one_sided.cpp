#include "trace/matching/one_sided.hpp"

#include <algorithm>

namespace hpctrace::trace {
namespace {

using Kind = Operation::Kind;
using mpi::Sync;

void keep_longer(Call& longest, const Call& call) {
  if (longest.type == nullptr || call.exit - call.enter > longest.exit - longest.enter) longest = call;
}

Operation part_of(int rank, const Call& call, const Resource& window) {
  Operation part;
  part.rank = rank;
  part.in = window.in;
  part.set_up = window.series;
  part.posted = part.completed = call;
  return part;
}

}  // namespace

void OneSided::add(int rank, const mpi::Meaning& meaning, const Call& call, const Arguments& arguments) {
  const auto key = std::tuple(rank, arguments.window.in.communicator, arguments.window.series);
  if (meaning.sync == Sync::window) {
    // A fence ends every epoch, and so does freeing the window.
    windows_.erase(key);
    return;
  }
  Window& window = windows_[key];
  if (meaning.sync >= Sync::expose && meaning.sync <= Sync::end_exposure)
    return add_active(window, part_of(rank, call, arguments.window), meaning.sync, arguments.group);
  if (meaning.sync != Sync::none) window.is_passive = true;
  if (window.is_passive) return add_passive(window, rank, call, meaning, arguments);
  keep_longer(window.longest, call);
}

void OneSided::add_active(Window& window, Operation part, Sync sync, const Group& group) {
  switch (sync) {
    case Sync::expose: window.origins = group; return emit_for_each(window.origins, Kind::send, Sync::expose, part);
    case Sync::end_exposure:
      return emit_for_each(std::exchange(window.origins, {}), Kind::receive, Sync::end_access, part);
    case Sync::access:
      window.targets = group;
      window.start = part.posted;
      window.longest = {};
      window.is_passive = false;
      return;
    default:
      emit_for_each(window.targets, Kind::send, Sync::end_access, part);
      keep_longer(window.longest, part.posted);
      part.posted = window.start;
      part.completed = window.longest;
      return emit_for_each(std::exchange(window.targets, {}), Kind::receive, Sync::expose, part);
  }
}

void OneSided::add_passive(Window& window, int rank, const Call& call, const mpi::Meaning& meaning,
                           const Arguments& arguments) {
  const int target = arguments.target;
  if (target == wildcard && meaning.sync == Sync::lock) {
    // A quick one has waited for nobody. Leaving those out keeps the work in proportion to the run's length.
    const Group& all = *arguments.window.in.peers;
    const bool is_slow = call.exit - call.enter > all.size() * std::chrono::microseconds(10);
    for (int member = 0; is_slow && member < all.size(); ++member) tell_access(rank, call, all.world_rank(member));
  } else if (target == wildcard) {
    for (const int each : std::exchange(window.unflushed, {})) tell_access(rank, call, each);
  }
  if (target < 0) return;
  tell_access(rank, call, target);
  if (meaning.sync == Sync::none) {
    if (target != rank) window.unflushed.insert(target);
  } else if (meaning.sync == Sync::lock) {
    window.locks[target] = {.longest = {}, .is_exclusive = arguments.is_exclusive};
  } else {
    window.unflushed.erase(target);
  }
  const auto lock = window.locks.find(target);
  if (lock == window.locks.end()) return;
  keep_longer(lock->second.longest, call);
  if (meaning.sync != Sync::unlock) return;
  Operation part = part_of(rank, call, arguments.window);
  part.sync = Sync::lock;
  part.peer = target;
  part.tag = lock->second.is_exclusive ? 1 : 0;
  part.posted = lock->second.longest;
  window.locks.erase(lock);
  emit_(part);
}

void OneSided::emit_for_each(const Group& peers, Kind kind, Sync sync, Operation part) const {
  part.kind = kind;
  part.sync = sync;
  part.tag = static_cast<int>(sync);
  for (int member = 0; member < peers.size(); ++member) {
    part.peer = peers.world_rank(member);
    if (part.peer >= 0 && part.peer != part.rank) emit_(part);
  }
}

void OneSided::tell_access(int rank, const Call& call, int target) const {
  if (target == rank || target < 0) return;
  for (TrafficListener* listener : listeners_) listener->on_remote_access(rank, call, target);
}

void LockMatcher::add(const Operation& epoch) {
  epochs_[{epoch.in.communicator, epoch.set_up, epoch.peer}].push_back(
      {epoch.rank, epoch.tag != 0, epoch.posted, epoch.completed});
}

void LockMatcher::finish(const Listeners& listeners) {
  for (auto& [lock, epochs] : std::exchange(epochs_, {})) {
    std::ranges::sort(epochs, {},
                      [](const Epoch& one) { return std::tuple(one.unlock.enter, one.rank, one.unlock.thread); });
    std::vector<const Epoch*> all;
    std::vector<const Epoch*> exclusive;
    for (const Epoch& epoch : epochs) {
      all.push_back(&epoch);
      if (epoch.is_exclusive) exclusive.push_back(&epoch);
    }
    for (const Epoch& epoch : epochs) {
      const Epoch* holder = holder_before(epoch, epoch.is_exclusive ? all : exclusive);
      if (holder == nullptr) continue;
      for (TrafficListener* listener : listeners)
        listener->on_epoch(epoch.rank, epoch.longest, holder->rank, holder->unlock);
    }
  }
}

// The last rival that began to unlock during the epoch's longest call.
const LockMatcher::Epoch* LockMatcher::holder_before(const Epoch& epoch, const std::vector<const Epoch*>& rivals) {
  const Call& waiting = epoch.longest;
  // An MPI may put off taking the lock until the unlock. A rival that is through later has then had it afterwards.
  const bool waits_in_unlock = waiting.enter == epoch.unlock.enter;
  constexpr int most_tried = 64;
  auto rival = std::ranges::upper_bound(rivals, waiting.exit, {}, [](const Epoch* one) { return one->unlock.enter; });
  for (int tried = 0; rival != rivals.begin() && tried < most_tried; ++tried) {
    const Epoch& other = **--rival;
    if (other.unlock.enter < waiting.enter) break;
    if (other.rank != epoch.rank && (!waits_in_unlock || other.unlock.exit <= waiting.exit)) return &other;
  }
  return nullptr;
}

}  // namespace hpctrace::trace
