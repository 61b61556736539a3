#include "output/export/otf2/definitions.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/events/mpi_meanings.hpp"
#include "output/slices/event_kinds.hpp"

namespace hpctrace::output::exports::otf2 {
namespace {

OTF2_RegionRole mpi_role(const mpi::Meaning& meaning) {
  switch (meaning.pattern) {
    case mpi::Pattern::none: break;
    case mpi::Pattern::barrier: return OTF2_REGION_ROLE_BARRIER;
    case mpi::Pattern::from_root: return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case mpi::Pattern::to_root: return OTF2_REGION_ROLE_COLL_ALL2ONE;
    case mpi::Pattern::all_to_all:
    case mpi::Pattern::reduce_scatter: return OTF2_REGION_ROLE_COLL_ALL2ALL;
    default: return OTF2_REGION_ROLE_COLL_OTHER;
  }
  if (meaning.role == mpi::Role::one_sided) return OTF2_REGION_ROLE_RMA;
  if (meaning.role == mpi::Role::file_access) return OTF2_REGION_ROLE_FILE_IO;
  return meaning.group == "point-to-point" ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_FUNCTION;
}

OTF2_RegionRole openmp_role(const Event& enter) {
  if (enter.is(omp::parallel_enter, omp::teams_enter)) return OTF2_REGION_ROLE_PARALLEL;
  if (enter.is(omp::masked_enter)) return OTF2_REGION_ROLE_MASTER;
  if (enter.is(omp::task_enter)) return OTF2_REGION_ROLE_TASK;
  if (enter.is(omp::taskwait_enter, omp::taskgroup_wait_enter)) return OTF2_REGION_ROLE_TASK_WAIT;
  if (const auto barrier = enter.get_if<omp::barrier_enter>()) {
    const bool is_explicit =
        barrier->kind == omp::BarrierKind::barrier || barrier->kind == omp::BarrierKind::explicit_barrier;
    return is_explicit ? OTF2_REGION_ROLE_BARRIER : OTF2_REGION_ROLE_IMPLICIT_BARRIER;
  }
  if (const auto wait = enter.get_if<omp::lock_wait_enter>()) {
    if (wait->kind == omp::LockKind::critical) return OTF2_REGION_ROLE_CRITICAL;
    if (wait->kind == omp::LockKind::atomic) return OTF2_REGION_ROLE_ATOMIC;
    if (wait->kind == omp::LockKind::ordered) return OTF2_REGION_ROLE_ORDERED;
  }
  if (!enter.is(omp::work_enter)) return OTF2_REGION_ROLE_CODE;
  switch (enter.as<omp::work_enter>().kind) {
    case omp::WorkKind::sections: return OTF2_REGION_ROLE_SECTIONS;
    case omp::WorkKind::single:
    case omp::WorkKind::single_skipped: return OTF2_REGION_ROLE_SINGLE;
    case omp::WorkKind::workshare: return OTF2_REGION_ROLE_WORKSHARE;
    case omp::WorkKind::distribute:
    case omp::WorkKind::scope: return OTF2_REGION_ROLE_CODE;
    default: return OTF2_REGION_ROLE_LOOP;
  }
}

std::pair<OTF2_Paradigm, OTF2_RegionRole> classify(const Event& enter) {
  const trace::Type& type = *enter.type;
  if (type.is_mpi()) return {OTF2_PARADIGM_MPI, mpi_role(mpi::meaning_of(type.stem))};
  if (type.is_openmp()) return {OTF2_PARADIGM_OPENMP, openmp_role(enter)};
  if (type.is_core()) return {OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL};
  if (type.is_user_region()) return {OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE};
  if (type.is(gpu::operation_enter)) return {OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_FUNCTION};
  if (type.provider == kokkos::provider) return {OTF2_PARADIGM_KOKKOS, OTF2_REGION_ROLE_CODE};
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

OTF2_RegionRef Definitions::region(const Event& enter) {
  const std::tuple key(enter.type->index, enter.site, enter.label);
  if (const auto known = region_numbers_.find(key); known != region_numbers_.end()) return known->second;
  regions_.push_back({std::string(enter.label), classify(enter), enter.site});
  return region_numbers_.emplace(key, regions_.size() - 1).first->second;
}

Definitions::Context Definitions::calling_context(trace::PathId path) {
  if (const auto known = contexts_.find(path); known != contexts_.end()) return known->second;
  const trace::Frame frame = catalog_.paths()[path];
  const Context caller = calling_context(frame.caller);
  const std::string& name = catalog_.site(frame.site).function;
  const auto [function, is_new] = function_regions_.try_emplace(name, regions_.size());
  if (is_new) regions_.push_back({name, {OTF2_PARADIGM_SAMPLING, OTF2_REGION_ROLE_FUNCTION}, frame.site});
  frames_.push_back({caller.number, function->second, frame.site});
  return contexts_[path] = {static_cast<OTF2_CallingContextRef>(frames_.size() - 1), caller.depth + 1};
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
  write_calling_contexts();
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
    Archive::check(OTF2_GlobalDefWriter_WriteLocation(
        writer_, Archive::reference(id), string(thread_title(id.thread, thread_names_[id])),
        id.location().is_thread() ? OTF2_LOCATION_TYPE_CPU_THREAD : OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
        location->events(), id.rank));
  }
}

void Definitions::write_regions() {
  OTF2_RegionRef number = 0;
  for (const Region& region : regions_) {
    const SourceLine& site = catalog_.site(region.site);
    const auto [paradigm, role] = region.kind;
    const OTF2_StringRef name = string(region.name);
    const OTF2_StringRef description = string(site.full());
    Archive::check(OTF2_GlobalDefWriter_WriteRegion(writer_, number++, name, name, description, role, paradigm,
                                                    OTF2_REGION_FLAG_NONE, string(site.file), site.line, site.line));
  }
}

void Definitions::write_calling_contexts() {
  if (frames_.empty()) return;
  // OTF2 has one period for all samples, so it gets their mean weight.
  Archive::check(OTF2_GlobalDefWriter_WriteInterruptGenerator(writer_, sampling_timer, string("CPU time"),
                                                              OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9,
                                                              sampled_time_.count() / samples_));
  OTF2_CallingContextRef number = 0;
  for (const SampledFrame& frame : frames_) {
    const SourceLine& site = catalog_.site(frame.site);
    Archive::check(OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer_, number, string(site.file), site.line));
    Archive::check(OTF2_GlobalDefWriter_WriteCallingContext(writer_, number, frame.function, number, frame.caller));
    ++number;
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
