#include "analysis/hang/mpi_wait.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::analysis {
namespace {

using Kind = Operation::Kind;

bool needs_every_member(const Operation& part) {
  using enum mpi::Pattern;
  return part.pattern == to_root
             ? part.peer == part.rank
             : part.pattern == barrier || part.pattern == all_to_all || part.pattern == reduce_scatter;
}

std::string on(const Communicator* communicator) {
  return communicator == nullptr || communicator->name() == "MPI_COMM_WORLD" ? "" : " on " + communicator->name();
}

std::string tag_text(int tag) { return tag == wildcard ? "any tag" : fmt::format("tag {}", tag); }

std::string describe(const Operation& operation) {
  if (operation.kind == Kind::collective) {
    return (operation.peer >= 0 ? fmt::format(" with root {}", operation.peer) : "") + on(operation.in.communicator);
  }
  const std::string peer = operation.peer == wildcard ? "any rank"
                           : operation.peer < 0       ? "another job"
                                                      : std::to_string(operation.peer);
  return fmt::format(" {} {}, {}{}", operation.kind == Kind::send ? "to" : "from", peer, tag_text(operation.tag),
                     on(operation.in.communicator));
}

}  // namespace

MpiWaits::MpiWaits(const Profile& profile, const Traffic& traffic, const trace::Catalog& catalog,
                   const std::set<int>& ended)
    : traffic_(traffic), catalog_(catalog), ended_(ended) {
  for (const auto& [id, thread] : profile.threads()) {
    for (const Profile::OpenSlice& slice : thread.slices) ranks_in_[slice.row->name].insert(id.rank);
  }
}

MpiWait MpiWaits::of(ThreadId id, const std::string& function, bool is_polling) const {
  MpiWait result;
  const Traffic::Awaited awaited = traffic_.awaited_by(id, is_polling);
  const mpi::Meaning& meaning = mpi::meaning_of(function);
  // A loop may poll at several places, and be content with any of them.
  const bool takes_any = meaning.takes_any || (is_polling && !meaning.takes_all);
  result.wait.kind = takes_any ? Wait::Kind::for_any : Wait::Kind::for_all;
  if (const Communicator* group = meaning.ends_world ? traffic_.communicators().world() : awaited.communicator;
      group != nullptr && meaning.needs_all) {
    add_gathering(function, *group, result);
  }

  std::vector<const Operation*> shown;
  bool all_need_something = awaited.is_all_known;
  for (const OperationPtr& operation : awaited.operations) {
    const bool needs =
        operation->kind == Kind::collective ? add_collective(*operation, result) : add_message(*operation, result);
    all_need_something = all_need_something && needs;
    if (needs) shown.push_back(operation.get());
  }
  if (takes_any && !all_need_something) result.wait = {};

  if (shown.empty() && !awaited.operations.empty()) shown.push_back(awaited.operations.back().get());
  constexpr std::size_t most_shown = 3;
  for (const Operation* operation : std::span(shown).first(std::min(shown.size(), most_shown))) {
    const bool is_other_call = operation->posted.type != nullptr && operation->posted.type->stem != function;
    result.detail += fmt::format("{}{}{}", result.detail.empty() ? "" : " and",
                                 is_other_call ? " for " + operation->posted.type->stem : "", describe(*operation));
  }
  if (shown.size() > most_shown) result.detail += fmt::format(" and {} more", shown.size() - most_shown);
  return result;
}

bool MpiWaits::add_message(const Operation& operation, MpiWait& result) const {
  if (operation.has_partner || operation.in.communicator == nullptr || operation.peer < wildcard) return false;
  std::vector<int> peers{operation.peer};
  if (operation.peer == wildcard) {
    peers.clear();
    for (int member = 0; member < operation.in.peers->size(); ++member)
      peers.push_back(operation.in.peers->world_rank(member));
    if (peers.size() > 1) std::erase(peers, operation.rank);
  }
  if (!knows_all_of(peers) || !traffic_.knows_all_of(operation.rank)) return false;
  if (operation.kind == Kind::receive) {
    // A probe has no place in the order, and so no partner.
    if (std::ranges::any_of(traffic_.messages().spare_sends(), [&](const OperationPtr& send) {
          return send->peer == operation.rank && send->in.communicator == operation.in.communicator &&
                 operation.accepts(send->rank, send->tag);
        })) {
      return false;
    }
    add_near_misses(operation, result);
  }
  if (ended_.contains(operation.peer)) {
    result.clues.push_back(fmt::format("Rank {} waits for rank {}, which has ended.", operation.rank, operation.peer));
  }
  result.wait.needs.push_back(peers);
  return true;
}

void MpiWaits::add_near_misses(const Operation& receive, MpiWait& result) const {
  for (const OperationPtr& send : traffic_.messages().spare_sends()) {
    if (send->peer != receive.rank || send->is_hidden || !receive.accepts(send->rank, receive.tag)) continue;
    const bool tag_differs = !receive.accepts(send->rank, send->tag);
    if (tag_differs == (send->in.communicator != receive.in.communicator)) continue;
    const auto trait = [tag_differs](const Operation& end) {
      return tag_differs ? "with " + tag_text(end.tag) : "on " + end.in.communicator->name();
    };
    result.clues.push_back(fmt::format(
        "Rank {} waits for a message {}, and rank {} has sent it one {} ({}): the {} differs.", receive.rank,
        trait(receive), send->rank, trait(*send), place(send->posted), tag_differs ? "tag" : "communicator"));
    return;
  }
}

bool MpiWaits::add_collective(const Operation& part, MpiWait& result) const {
  const CollectiveMatcher& collectives = traffic_.collectives();
  std::map<std::string, std::vector<int>> ranks_by_call;
  std::vector<int> disagreeing;
  for (const OperationPtr& other : collectives.parts_with(part)) {
    ranks_by_call[fmt::format("{}{}", place(other->posted),
                              other->peer >= 0 ? fmt::format(" with root {}", other->peer) : "")]
        .push_back(other->rank);
    if (!CollectiveMatcher::agree(part, *other)) disagreeing.push_back(other->rank);
  }
  if (!disagreeing.empty()) {
    std::vector<std::string> sides;
    for (auto& [call, ranks] : ranks_by_call) {
      std::ranges::sort(ranks);
      sides.push_back(format_ranks(ranks) + " called " + call);
    }
    result.clues.push_back(
        fmt::format("The collectives on {} disagree: {}.", part.in.communicator->name(), fmt::join(sides, "; ")));
    result.wait.needs.push_back(disagreeing);
    return true;
  }

  std::vector<int> missing = collectives.missing_from(part);
  const bool knows_all = knows_all_of(missing);
  std::erase_if(missing, [this](int rank) { return !traffic_.knows_all_of(rank); });
  if (missing.empty()) return false;
  result.clues.push_back(
      fmt::format("MPI_{}{} is missing {}.", part.collective, on(part.in.communicator), format_ranks(missing)));
  if (needs_every_member(part)) {
    for (const int rank : missing) result.wait.needs.push_back({rank});
  } else if (part.pattern == mpi::Pattern::from_root && std::ranges::binary_search(missing, part.peer)) {
    result.wait.needs.push_back({part.peer});
  } else {
    // Which members it needs depends on MPI's algorithm.
    if (!knows_all) return false;
    result.wait.needs.push_back(missing);
  }
  return true;
}

void MpiWaits::add_gathering(const std::string& function, const Communicator& communicator, MpiWait& result) const {
  std::vector<int> missing = communicator.members();
  const auto present = ranks_in_.find(function);
  std::erase_if(missing, [&](int rank) {
    return (present != ranks_in_.end() && present->second.contains(rank)) || ended_.contains(rank) ||
           !traffic_.knows_all_of(rank);
  });
  result.detail = on(&communicator);
  if (!missing.empty())
    result.clues.push_back(fmt::format("{}{} is missing {}.", function, result.detail, format_ranks(missing)));
  for (const int rank : missing) result.wait.needs.push_back({rank});
}

bool MpiWaits::knows_all_of(const std::vector<int>& ranks) const {
  return std::ranges::all_of(ranks, [this](int rank) { return traffic_.knows_all_of(rank); });
}

std::string MpiWaits::place(const Call& call) const {
  return call.type == nullptr ? "a call that was not recorded"
                              : call.type->stem + " at " + catalog_.site(call.site).place();
}

}  // namespace hpctrace::analysis
