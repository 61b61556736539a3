#include "trace/matching/communicators.hpp"

#include <algorithm>

#include "trace/model/integrity.hpp"
#include "trace/workers/pack_buffer.hpp"

namespace hpctrace::trace {
namespace {

template <class... Parts>
std::uint64_t hash_of(const Parts&... parts) {
  PackBuffer all;
  all.put(parts...);
  return std::hash<std::string>{}(std::move(all).release());
}

}  // namespace

void Group::add_run(int first, int stride, int count) {
  if (count > 0 && count <= largest_job - size()) runs_.push_back({size(), size() + count, first, stride});
}

int Group::world_rank(int member) const {
  if (member < 0 || member >= size()) return stranger;
  const Run& run = *std::ranges::upper_bound(runs_, member, {}, &Run::end);
  const std::int64_t rank = run.first + std::int64_t{run.stride} * (member - run.begin);
  return rank >= 0 && rank < largest_job ? static_cast<int>(rank) : stranger;
}

int Communicator::member(int place) const {
  return place < groups[0]->size() ? groups[0]->world_rank(place) : groups[1]->world_rank(place - groups[0]->size());
}

std::vector<int> Communicator::members() const {
  std::vector<int> ranks;
  for (int place = 0; place < size(); ++place) ranks.push_back(member(place));
  std::ranges::sort(ranks);
  return ranks;
}

std::string Communicator::name() const {
  return given_name.empty() ? "communicator " + std::to_string(id) : given_name;
}

void Communicators::define(const Event& event) {
  Rank& rank = ranks_[event.rank];
  if (const auto constants = event.get_if<pmpi::constants>()) {
    rank.constants = *constants;
  } else if (const auto run = event.get_if<pmpi::comm_members>()) {
    rank.next_groups.at(run->remote != 0 ? 1 : 0).add_run(run->first, run->stride, run->count);
  } else if (event.is(pmpi::comm_defined)) {
    add_communicator(rank, event);
  } else if (const auto naming = event.get_if<pmpi::comm_named>()) {
    const Communicator* named = find(event.rank, naming->comm).communicator;
    if (named == nullptr || std::pair(event.time, event.rank) < named->named) return;
    all_[named->id].named = {event.time, event.rank};
    all_[named->id].given_name = naming->comm_name;
  } else if (const auto made = event.get_if<pmpi::window_defined>()) {
    rank.windows[made->win] = add_resource(event.rank, made->comm);
  } else if (const auto opened = event.get_if<pmpi::file_comm>()) {
    rank.files[opened->fh] = add_resource(event.rank, opened->comm);
  }
}

void Communicators::add_communicator(Rank& rank, const Event& event) {
  const auto defined = event.as<pmpi::comm_defined>();
  const Group* local = &*groups_.insert(std::exchange(rank.next_groups[0], {})).first;
  const Group* remote = &*groups_.insert(std::exchange(rank.next_groups[1], {})).first;
  // The two sides of an intercommunicator see its groups the other way round.
  const auto [one, other] = *local < *remote ? std::pair(local, remote) : std::pair(remote, local);
  const Communicator* parent = find(event.rank, defined.parent).communicator;
  const std::uint64_t origin =
      hash_of(parent != nullptr ? parent->identity : 0, std::string(defined.key), *one, *other);
  Communicator& communicator = adopt(hash_of(origin, rank.made[origin]++), *one, *other);
  communicator.defined = std::min(communicator.defined, {event.time, event.rank, rank.definitions++});
  if (defined.key == "MPI_COMM_WORLD") world_ = &communicator;
  rank.handles[defined.comm] = {&communicator, remote->size() > 0 ? remote : local};
}

Communicator& Communicators::adopt(std::uint64_t identity, const Group& one, const Group& other) {
  Communicator*& known = by_identity_[identity];
  if (known == nullptr) {
    known = &all_.emplace_back(Communicator{.id = static_cast<std::uint32_t>(all_.size()),
                                            .identity = identity,
                                            .groups = {&*groups_.insert(one).first, &*groups_.insert(other).first}});
  }
  return *known;
}

Membership Communicators::find(int rank, std::uint64_t handle) {
  const auto& handles = ranks_[rank].handles;
  const auto found = handles.find(handle);
  return found == handles.end() ? Membership{} : found->second;
}

// All members make a communicator's windows and files in one order.
Resource Communicators::add_resource(int rank, std::uint64_t comm) {
  const Membership in = find(rank, comm);
  return {in, Resource::own_series + ++ranks_[rank].resources_made[in.communicator]};
}

Resource Communicators::look_up(int rank, Resources Rank::* kind, std::uint64_t handle) const {
  const Rank* own = ranks_.find(rank);
  if (own == nullptr) return {};
  const auto found = (own->*kind).find(handle);
  return found != (own->*kind).end() ? found->second : Resource{};
}

int Communicators::peer(int rank, const Membership& in, int argument) {
  if (argument >= 0) return in.peers != nullptr ? in.peers->world_rank(argument) : stranger;
  const auto& own = ranks_[rank].constants;
  return argument == own.any_source ? wildcard : argument == own.proc_null ? nobody : stranger;
}

int Communicators::root(int rank, const Membership& in, int argument) {
  return argument == ranks_[rank].constants.root ? rank : std::max(peer(rank, in, argument), nobody);
}

}  // namespace hpctrace::trace
