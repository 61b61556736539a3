#include "analysis/hang/mpi_wait.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

NeedPtr need_of(std::vector<int> ranks, bool wants_all) {
  std::ranges::sort(ranks);
  return ranks.empty() ? nullptr : std::make_shared<const Need>(Need{std::move(ranks), wants_all});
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

MpiWait MpiWaits::of(ThreadId id, const std::string& function, bool is_polling) {
  MpiWait result;
  const Traffic::Awaited awaited = traffic_.awaited_by(id, is_polling);
  const mpi::Meaning& meaning = mpi::meaning_of(function);
  // A loop may poll at several places, and be content with any of them.
  const bool takes_any = meaning.takes_any || (is_polling && !meaning.takes_all);
  result.wait.kind = takes_any ? Wait::Kind::for_any : Wait::Kind::for_all;
  const auto add = [&](const Lack& lack) {
    if (lack.need) result.wait.needs.push_back(lack.need);
    if (!lack.clue.empty()) result.clues.push_back(lack.clue);
    return lack.need != nullptr;
  };
  if (const Communicator* group = meaning.ends_world ? traffic_.communicators().world() : awaited.communicator;
      group != nullptr && meaning.needs_all) {
    add(lack_of_gathering(function, *group));
    result.detail = on(group);
  }

  std::vector<const Operation*> shown;
  bool all_need_something = awaited.is_all_known;
  for (const OperationPtr& operation : awaited.operations) {
    const bool needs =
        operation->kind == Kind::collective ? add(lack_of_collective(*operation)) : add(lack_of_message(*operation));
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

MpiWaits::Lack MpiWaits::lack_of_message(const Operation& operation) {
  if (operation.has_partner || operation.in.communicator == nullptr || operation.peer < wildcard ||
      !traffic_.knows_all_of(operation.rank))
    return {};
  Lack lack;
  if (operation.peer == wildcard) {
    const Group& group = *operation.in.peers;
    const auto [entry, is_new] = any_of_group_.try_emplace(&group);
    if (is_new) {
      std::vector<int> peers(group.size());
      for (int member = 0; member < group.size(); ++member) peers[member] = group.world_rank(member);
      entry->second = need_if_known(std::move(peers));
    }
    lack.need = entry->second;
  } else {
    lack.need = need_if_known({operation.peer});
  }
  if (!lack.need) return {};
  if (operation.kind == Kind::receive) {
    const std::span spare(traffic_.messages().spare_sends());
    const auto found = std::ranges::equal_range(spare, operation.rank, {}, &Operation::peer);
    const std::span<const OperationPtr> sends(found.begin(), found.end());
    // A probe has no place in the order, and so no partner.
    if (std::ranges::any_of(sends, [&](const OperationPtr& send) {
          return send->in.communicator == operation.in.communicator && operation.accepts(send->rank, send->tag);
        })) {
      return {};
    }
    lack.clue = near_miss(operation, sends);
  }
  if (ended_.contains(operation.peer)) {
    lack.clue += fmt::format("{}Rank {} waits for rank {}, which has ended.", lack.clue.empty() ? "" : " ",
                             operation.rank, operation.peer);
  }
  return lack;
}

std::string MpiWaits::near_miss(const Operation& receive, std::span<const OperationPtr> sends) const {
  for (const OperationPtr& send : sends) {
    if (send->is_hidden || !receive.accepts(send->rank, receive.tag)) continue;
    const bool tag_differs = !receive.accepts(send->rank, send->tag);
    if (tag_differs == (send->in.communicator != receive.in.communicator)) continue;
    const auto trait = [tag_differs](const Operation& end) {
      return tag_differs ? "with " + tag_text(end.tag) : "on " + end.in.communicator->name();
    };
    return fmt::format("Rank {} waits for a message {}, and rank {} has sent it one {} ({}): the {} differs.",
                       receive.rank, trait(receive), send->rank, trait(*send), place(send->posted),
                       tag_differs ? "tag" : "communicator");
  }
  return {};
}

const MpiWaits::Lack& MpiWaits::lack_of_collective(const Operation& part) {
  static const Lack unknown;
  if (part.is_doubtful) return unknown;
  const auto [entry, is_new] = collectives_.try_emplace(
      {part.in.communicator, part.set_up, part.sequence, part.collective, part.peer, needs_every_member(part)});
  if (is_new) entry->second = examine_collective(part);
  return entry->second;
}

MpiWaits::Lack MpiWaits::examine_collective(const Operation& part) const {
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
    return {need_of(disagreeing, false),
            fmt::format("The collectives on {} disagree: {}.", part.in.communicator->name(), fmt::join(sides, "; "))};
  }

  std::vector<int> missing = collectives.missing_from(part);
  const bool knows_all = std::erase_if(missing, [this](int rank) { return !traffic_.knows_all_of(rank); }) == 0;
  if (missing.empty()) return {};
  Lack lack{nullptr,
            fmt::format("MPI_{}{} is missing {}.", part.collective, on(part.in.communicator), format_ranks(missing))};
  if (needs_every_member(part)) {
    lack.need = need_of(missing, true);
  } else if (part.pattern == mpi::Pattern::from_root && std::ranges::binary_search(missing, part.peer)) {
    lack.need = need_of({part.peer}, true);
  } else if (knows_all) {
    // Which members it needs depends on MPI's algorithm.
    lack.need = need_of(missing, false);
  }
  return lack;
}

const MpiWaits::Lack& MpiWaits::lack_of_gathering(const std::string& function, const Communicator& communicator) {
  const auto [entry, is_new] = gatherings_.try_emplace({function, &communicator});
  if (!is_new) return entry->second;
  std::vector<int> missing = communicator.members();
  const auto present = ranks_in_.find(function);
  std::erase_if(missing, [&](int rank) {
    return (present != ranks_in_.end() && present->second.contains(rank)) || ended_.contains(rank) ||
           !traffic_.knows_all_of(rank);
  });
  if (!missing.empty()) {
    entry->second = {need_of(missing, true),
                     fmt::format("{}{} is missing {}.", function, on(&communicator), format_ranks(missing))};
  }
  return entry->second;
}

NeedPtr MpiWaits::need_if_known(std::vector<int> ranks) const {
  const bool knows_all = std::ranges::all_of(ranks, [this](int rank) { return traffic_.knows_all_of(rank); });
  return knows_all ? need_of(std::move(ranks), false) : nullptr;
}

std::string MpiWaits::place(const Call& call) const {
  return call.type == nullptr ? "a call that was not recorded"
                              : call.type->stem + " at " + catalog_.site(call.site).place();
}

}  // namespace hpctrace::analysis
