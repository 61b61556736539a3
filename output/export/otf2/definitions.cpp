#include "output/export/otf2/definitions.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/events/mpi_meanings.hpp"
#include "output/slices/event_kinds.hpp"

namespace hpctrace::output::exports::otf2 {
namespace {

struct Collective {
  OTF2_CollectiveOp operation;
  OTF2_RegionRole role;
};

const std::map<std::string_view, Collective>& collectives() {
  static const std::map<std::string_view, Collective> all{
      {"Barrier", {OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER}},
      {"Bcast", {OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL}},
      {"Scatter", {OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL}},
      {"Scatterv", {OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL}},
      {"Gather", {OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE}},
      {"Gatherv", {OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE}},
      {"Reduce", {OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE}},
      {"Allgather", {OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Allgatherv", {OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Alltoall", {OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Alltoallv", {OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Alltoallw", {OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Allreduce", {OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Reduce_scatter", {OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Reduce_scatter_block", {OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, OTF2_REGION_ROLE_COLL_ALL2ALL}},
      {"Scan", {OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER}},
      {"Exscan", {OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER}}};
  return all;
}

OTF2_RegionRole mpi_role(const std::string& function) {
  const mpi::Meaning meaning = mpi::meaning_of(function);
  if (meaning.role == mpi::Role::collective) {
    const auto found = collectives().find(meaning.operation);
    if (found == collectives().end()) return OTF2_REGION_ROLE_COLL_OTHER;
    return found->second.role;
  }
  if (meaning.role == mpi::Role::one_sided) return OTF2_REGION_ROLE_RMA;
  if (meaning.role == mpi::Role::file_access) return OTF2_REGION_ROLE_FILE_IO;
  return meaning.group == "point-to-point" ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_FUNCTION;
}

OTF2_RegionRole openmp_role(std::string_view construct) {
  static const std::map<std::string_view, OTF2_RegionRole> roles{
      {"parallel", OTF2_REGION_ROLE_PARALLEL},      {"teams", OTF2_REGION_ROLE_PARALLEL},
      {"sections", OTF2_REGION_ROLE_SECTIONS},      {"single", OTF2_REGION_ROLE_SINGLE},
      {"single_skipped", OTF2_REGION_ROLE_SINGLE},  {"workshare", OTF2_REGION_ROLE_WORKSHARE},
      {"masked", OTF2_REGION_ROLE_MASTER},          {"task", OTF2_REGION_ROLE_TASK},
      {"taskwait", OTF2_REGION_ROLE_TASK_WAIT},     {"taskgroup_wait", OTF2_REGION_ROLE_TASK_WAIT},
      {"barrier", OTF2_REGION_ROLE_BARRIER},        {"explicit_barrier", OTF2_REGION_ROLE_BARRIER},
      {"critical_wait", OTF2_REGION_ROLE_CRITICAL}, {"atomic_wait", OTF2_REGION_ROLE_ATOMIC},
      {"ordered_wait", OTF2_REGION_ROLE_ORDERED}};
  if (const auto found = roles.find(construct); found != roles.end()) return found->second;
  if (construct.ends_with("barrier")) return OTF2_REGION_ROLE_IMPLICIT_BARRIER;
  return construct.ends_with("loop") ? OTF2_REGION_ROLE_LOOP : OTF2_REGION_ROLE_CODE;
}

std::pair<OTF2_Paradigm, OTF2_RegionRole> classify(const trace::Type& type, const std::string& name) {
  if (type.is_mpi()) return {OTF2_PARADIGM_MPI, mpi_role(name)};
  if (type.is_openmp()) return {OTF2_PARADIGM_OPENMP, openmp_role(name.substr(0, name.find(' ')))};
  if (type.is_core()) return {OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL};
  if (family_of(type) == "user") return {OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE};
  return {OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_WRAPPER};
}

std::vector<std::uint64_t> world_ranks(const trace::Group& group) {
  std::vector<std::uint64_t> ranks;
  for (int member = 0; member < group.size(); ++member) {
    if (group.world_rank(member) >= 0) ranks.push_back(group.world_rank(member));
  }
  return ranks;
}

}  // namespace

std::optional<OTF2_CollectiveOp> collective_named(std::string_view operation) {
  const auto found = collectives().find(operation);
  return found == collectives().end() ? std::nullopt : std::optional(found->second.operation);
}

OTF2_RegionRef Definitions::region(const Event& enter) {
  const std::tuple key(enter.type->index, enter.site, enter.label);
  if (const auto known = region_numbers_.find(key); known != region_numbers_.end()) return known->second;
  regions_.push_back({std::string(enter.label), enter.type, enter.site});
  return region_numbers_.emplace(key, regions_.size() - 1).first->second;
}

OTF2_MetricRef Definitions::counter(std::string_view name) {
  if (const auto known = counter_numbers_.find(name); known != counter_numbers_.end()) return known->second;
  counters_.emplace_back(name);
  return counter_numbers_.emplace(name, counters_.size() - 1).first->second;
}

OTF2_CommRef Definitions::comm(const Comm& key) {
  const auto [entry, is_new] = comm_numbers_.try_emplace(key, comms_.size());
  if (is_new) comms_.push_back(key);
  return entry->second;
}

OTF2_StringRef Definitions::string(const std::string& text) {
  const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
  if (is_new) Archive::check(OTF2_GlobalDefWriter_WriteString(writer_, entry->second, text.c_str()));
  return entry->second;
}

OTF2_GroupRef Definitions::group(OTF2_GroupType type, OTF2_Paradigm paradigm,
                                 const std::vector<std::uint64_t>& members) {
  Archive::check(OTF2_GlobalDefWriter_WriteGroup(writer_, groups_, string(""), type, paradigm, OTF2_GROUP_FLAG_NONE,
                                                 static_cast<std::uint32_t>(members.size()), members.data()));
  return groups_++;
}

void Definitions::write(Archive& archive, const Teams& teams, const trace::Integrity& integrity, Time begin) {
  // A communicator names its members by their place among all ranks, so those without events need a location too.
  const int ranks = count_ranks(archive);
  for (int rank = 0; rank < ranks; ++rank) archive.location({rank, 0});
  Time end = begin;
  for (const auto& [id, location] : archive.locations()) end = std::max(end, location->latest());

  writer_ = archive.begin_definitions();
  Archive::check(OTF2_GlobalDefWriter_WriteClockProperties(writer_, std::nano::den, begin.count(),
                                                           (end - begin).count(), integrity.origin + begin.count()));
  Archive::check(
      OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_MPI, string("MPI"), OTF2_PARADIGM_CLASS_PROCESS));
  Archive::check(OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_OPENMP, string("OpenMP"),
                                                    OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN));
  write_locations(archive, integrity.program, ranks);
  write_regions();
  write_counters();
  write_comms(archive, teams, ranks);
}

int Definitions::count_ranks(const Archive& archive) const {
  int highest = 0;
  for (const auto& [id, location] : archive.locations()) highest = std::max(highest, id.rank);
  for (const auto& [communicator, team] : comms_) {
    if (communicator != nullptr && communicator->size() > 0)
      highest = std::max(highest, communicator->members().back());
  }
  return highest + 1;
}

void Definitions::write_locations(const Archive& archive, const std::string& program, int ranks) {
  constexpr OTF2_SystemTreeNodeRef job = 0;
  Archive::check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, job, string(program), string("machine"),
                                                          OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  std::map<std::string, OTF2_SystemTreeNodeRef> nodes;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto [node, is_new] = nodes.try_emplace(hosts_.contains(rank) ? hosts_[rank] : "unknown", nodes.size() + 1);
    if (is_new)
      Archive::check(
          OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, node->second, string(node->first), string("node"), job));
    Archive::check(OTF2_GlobalDefWriter_WriteLocationGroup(writer_, rank, string(fmt::format("rank {}", rank)),
                                                           OTF2_LOCATION_GROUP_TYPE_PROCESS, node->second,
                                                           OTF2_UNDEFINED_LOCATION_GROUP));
  }
  for (const auto& [id, location] : archive.locations()) {
    Archive::check(OTF2_GlobalDefWriter_WriteLocation(writer_, Archive::reference(id),
                                                      string(thread_title(id.thread, thread_names_[id])),
                                                      OTF2_LOCATION_TYPE_CPU_THREAD, location->events(), id.rank));
  }
}

void Definitions::write_regions() {
  OTF2_RegionRef number = 0;
  for (const Region& region : regions_) {
    const SourceLine& site = catalog_.site(region.site);
    const auto [paradigm, role] = classify(*region.type, region.name);
    const OTF2_StringRef name = string(region.name);
    const OTF2_StringRef description = string(site.full());
    Archive::check(OTF2_GlobalDefWriter_WriteRegion(writer_, number++, name, name, description, role, paradigm,
                                                    OTF2_REGION_FLAG_NONE, string(site.file), site.line, site.line));
  }
}

void Definitions::write_counters() {
  const OTF2_StringRef nothing = string("");
  for (OTF2_MetricMemberRef number = 0; number < counters_.size(); ++number) {
    Archive::check(OTF2_GlobalDefWriter_WriteMetricMember(writer_, number, string(counters_[number]), nothing,
                                                          OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_NEXT,
                                                          OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, nothing));
    Archive::check(OTF2_GlobalDefWriter_WriteMetricClass(writer_, number, 1, &number, OTF2_METRIC_ASYNCHRONOUS,
                                                         OTF2_RECORDER_KIND_CPU));
  }
}

void Definitions::write_comms(const Archive& archive, const Teams& teams, int ranks) {
  std::vector<std::uint64_t> first_threads(ranks);
  std::iota(first_threads.begin(), first_threads.end(), 0);
  group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, first_threads);
  std::vector<std::uint64_t> threads;
  std::map<ThreadId, std::uint64_t> place_of;
  for (const auto& [id, location] : archive.locations()) {
    place_of[id] = threads.size();
    threads.push_back(Archive::reference(id));
  }
  group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, threads);

  OTF2_CommRef number = 0;
  for (const auto& [communicator, team] : comms_) {
    std::vector<OTF2_GroupRef> sides;
    if (communicator == nullptr) {
      std::vector<std::uint64_t> members;
      for (const ThreadId member : *teams.all().at(team)) members.push_back(place_of.at(member));
      sides.push_back(group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, members));
    } else {
      for (const trace::Group* side : communicator->groups) {
        if (side->size() > 0) sides.push_back(group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, world_ranks(*side)));
      }
    }
    const OTF2_StringRef name = string(communicator != nullptr ? communicator->name() : fmt::format("team {}", team));
    Archive::check(sides.size() == 2 ? OTF2_GlobalDefWriter_WriteInterComm(writer_, number, name, sides[0], sides[1],
                                                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE)
                                     : OTF2_GlobalDefWriter_WriteComm(writer_, number, name, sides.at(0),
                                                                      OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    ++number;
  }
}

}  // namespace hpctrace::output::exports::otf2
