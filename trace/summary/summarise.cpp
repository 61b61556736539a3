#include "trace/summary/summarise.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "trace/matching/blind_spots.hpp"
#include "trace/model/construct_name.hpp"
#include "trace/summary/process_times.hpp"
#include "trace/summary/pruning.hpp"
#include "trace/summary/raw_process.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::summary {
namespace {

using Resolved = trace::SiteResolver::Resolved;

class Nowhere final : public trace::EventSink {
 public:
  void add(const trace::Event& /*event*/) override {}
};

// What a process's definitions say of it.
struct Description {
  int rank = 0;
  std::int64_t wall_time = 0;
  bool is_left_out = false;
  std::map<std::uint64_t, std::string> regions;
};

class Builder {
 public:
  Builder(const TraceFolder& folder, bool runs_elsewhere) : folder_(folder) {
    integrity_.transport = transport_name;
    integrity_.is_running = runs_elsewhere;
  }

  Summary build() && {
    // The place of a call among its wrappers follows from the paths of all ranks.
    for_each_process(folder_, integrity_.damage, [this](RawProcess& process) {
      integrity_.is_running |= process.is_running;
      process.fold.add(process.packets, never);
      trace::SiteResolver resolver(catalog_, symbolizer_);
      resolve_rows(process, resolver);
    });
    catalog_.settle();
    for_each_process(folder_, integrity_.damage, [this](RawProcess& process) { add(process); });
    describe_nodes();
    add_times(times_, summary_);
    add_communicators();
    add_unreceived();
    for (auto& [number, rank] : summary_.ranks) prune_samples(rank.samples, catalog_);
    take_locations(catalog_, summary_);
    return std::move(summary_);
  }

 private:
  std::vector<Resolved> resolve_rows(RawProcess& process, trace::SiteResolver& resolver) {
    process.for_each_definition(catalog_, [&](const trace::Event& event) { resolver.define(event); });
    const std::vector<Row>& rows = process.fold.totals.rows;
    std::vector<Resolved> resolved(rows.size());
    for (RowId id = 1; id < rows.size(); ++id) {
      const trace::Type* type = process.type_of(rows[id].type, catalog_);
      const Resolved& outer = resolved[rows[id].parent];
      if (type == nullptr) continue;
      resolved[id] = type->site != nullptr ? resolver.resolve(rows[id].site, *type, outer.site) : Resolved{outer.site};
      if (type->is(omp::implicit_task_enter, omp::team_enter, omp::task_enter)) resolved[id] = outer;
    }
    return resolved;
  }

  void add(RawProcess& process) {
    Totals& totals = process.fold.totals;
    process.fold.add(process.packets, never);
    process.fold.finish(process.last_seen().ticks);
    if (totals.events == 0) return;
    const Description description = describe(process);
    Summary::Rank& rank = summary_.ranks[description.rank];
    trace::SiteResolver resolver(catalog_, symbolizer_);
    add_calls(process, description, resolve_rows(process, resolver), rank);
    add_samples(process, resolver, rank);
    add_traffic(totals.traffic, rank);
    rank.records += totals.events + 2 * totals.failed_polls;
    rank.held_up += static_cast<Seconds>(static_cast<double>(totals.held_up) * totals.tick_length() * 1e-9);
    hosts_.try_emplace(description.rank, process.node.path().filename());
    const ProcessTimes& times = times_[description.rank].emplace_back(
        totals, description.wall_time, process.last_seen().ticks, description.is_left_out);
    for (const CommunicatorTotals& one : totals.traffic.totals)
      communicators_.insert({{times.wall_time + to_time(times.time(one.defined)).count(), description.rank}, one});
  }

  Description describe(RawProcess& process) {
    Description found{.rank = process.launched_rank, .regions = {}};
    process.for_each_definition(catalog_, [&](const trace::Event& event) {
      if (const auto world = event.get_if<core::world>()) found.rank = world->world_rank;
      if (const auto start = event.get_if<core::process_start>()) found.wall_time = start->wall_time;
      if (const auto name = event.get_if<user::region_name>()) found.regions[name->region] = name->text;
      if (event.is(core::filter)) note_filter(event, found);
      if (const auto gap = event.get_if<core::unseen>()) {
        summary_.is_partial = true;
        (gap->runtime == Runtime::mpi ? summary_.hides_mpi : summary_.hides_openmp) = true;
      }
    });
    found.rank = std::clamp(found.rank, 0, trace::largest_job - 1);
    note_integrity(process, found.rank);
    return found;
  }

  // As in analysis/waits/process.cpp.
  void note_filter(const trace::Event& filter, Description& description) {
    summary_.is_partial = true;
    description.is_left_out = filter.as<core::filter>().rank_left_out != 0;
    if (description.is_left_out) return;
    for (const auto& [name, group] :
         {std::pair("parallel", "parallel"), {"implicit_task", "parallel"}, {"barrier", "barriers"}, {"task", "tasks"}})
      summary_.hides_openmp |= !trace::filter_records(filter, name, group, "openmp");
    trace::BlindSpots mpi;
    mpi.note(filter);
    summary_.hides_mpi |= mpi.hides_completions_until == trace::never;
  }

  void note_integrity(RawProcess& process, int rank) {
    const Totals& totals = process.fold.totals;
    trace::Integrity own;
    own.is_running = integrity_.is_running;
    trace::Assembler assembler(catalog_, symbolizer_, rank, own);
    Nowhere nowhere;
    process.for_each_definition(catalog_, [&](const trace::Event& event) {
      if (event.is(core::world)) assembler.foresee(event);
    });
    process.for_each_definition(catalog_, [&](const trace::Event& event) {
      if (event.type->is_core()) assembler.add(assembler.thread(0), *event.type, {}, event.values, nowhere);
    });
    if (totals.is_aborting && !totals.finalized) own.unfinished_ranks.insert(rank);
    if (totals.status != 0) own.statuses[rank] = static_cast<int>(totals.status);
    own.events = totals.events;
    for (const auto& [thread, count] : totals.lost) {
      own.lost[{rank, thread < Location::last_id ? static_cast<int>(thread) : -1}] += count;
      own.events -= count;
    }
    if (totals.has_broken_records) own.damage.insert(fmt::format("rank {} has a record that cannot be read", rank));
    if (!own.is_running && !totals.has_all_ends())
      own.damage.insert(fmt::format("rank {} lacks its end, so its last events may be missing", rank));
    if (totals.was_paused) own.notes.emplace("recording was paused for part of the run.");
    if (totals.definitions.is_full()) own.notes.emplace("there were too many call paths or modules to name them all.");
    summary_.is_partial |= totals.was_paused || !totals.lost.empty();
    summary_.hides_mpi |= totals.hides_calls;
    integrity_.include(own);
  }

  std::string name_of(const Row& row, const trace::Type& type, const Description& description) {
    if (type.is(pmpi::failed_polls)) return row.function;
    if (type.is_named()) {
      const auto name = description.regions.find(row.variant);
      return name != description.regions.end() ? name->second : "(other regions)";
    }
    const Scalars scalars{row.variant};
    trace::Event event;
    event.type = &type;
    event.values.scalars = scalars.data();
    return trace::construct_name(event);
  }

  void add_calls(RawProcess& process, const Description& description, const std::vector<Resolved>& places,
                 Summary::Rank& rank) {
    const Totals& totals = process.fold.totals;
    Calls calls;
    for (RowId id = 1; id < totals.rows.size(); ++id) {
      const Row& row = totals.rows[id];
      if (const trace::Type* type = process.type_of(row.type, catalog_))
        add_to(calls[{type->source, name_of(row, *type, description), places[id].site, places[id].path}], row);
    }
    prune_calls(calls, catalog_);
    const auto seconds = [tick = totals.tick_length() * 1e-9](std::uint64_t ticks) {
      return tick * static_cast<double>(ticks);
    };
    for (const auto& [key, sum] : calls) {
      const auto& [source, name, site, path] = key;
      rank.calls.push_back({source, name, site, path, sum.count, static_cast<Seconds>(seconds(sum.ticks)),
                            Coarse::of(seconds(std::min(sum.durations.median(), sum.longest))),
                            Coarse::of(seconds(sum.longest))});
    }
  }

  void add_samples(RawProcess& process, trace::SiteResolver& resolver, Summary::Rank& rank) {
    const Totals& totals = process.fold.totals;
    const trace::Type& type = catalog_.add_type(sampling::sample);
    totals.samples.for_each([&](std::uint64_t /*key*/, const SampleRow& row) {
      auto [site, path] = resolver.resolve(row.site, type);
      if (row.site == 0) site = left_out_site(catalog_);
      if (path == trace::no_path) path = catalog_.paths().add({.site = site});
      rank.samples.push_back({path, row.traits, Coarse::of(static_cast<double>(row.count)),
                              static_cast<Seconds>(static_cast<double>(row.ticks) * totals.tick_length() * 1e-9)});
    });
  }

  void add_traffic(const Traffic& traffic, Summary::Rank& rank) {
    const auto add_by_rank = [](std::map<int, Amount>& all, const std::map<int, Amount>& more) {
      for (const auto& [peer, amount] : more) {
        if (peer >= 0 && peer < trace::largest_job && amount.count != 0) all[peer] += amount;
      }
    };
    add_by_rank(rank.received, traffic.received);
    add_by_rank(rank.unreceived, traffic.sent);
    add_by_rank(rank.one_sided, traffic.one_sided);
    for (const auto& [name, amount] : traffic.files) rank.files[name] += amount;
    for (std::uint32_t bits = 0; bits < traffic.sizes.size(); ++bits) {
      if (traffic.sizes.at(bits) != 0) rank.sizes[bits] += traffic.sizes.at(bits);
    }
  }

  // In the order of their first definitions.
  void add_communicators() {
    std::map<std::uint64_t, std::uint32_t> ids;
    for (const auto& [when, one] : communicators_) {
      Summary::Rank& rank = summary_.ranks[when.second];
      const auto [entry, is_new] = ids.try_emplace(one.identity, summary_.communicators.size());
      const std::uint32_t id = entry->second;
      if (is_new) summary_.communicators.push_back({"", static_cast<int>(one.size), one.is_inter});
      if (!one.name.empty()) summary_.communicators[id].name = one.name;
      if (one.messages.count != 0) rank.messages[id] += one.messages;
      for (const auto& [operation, amount] : one.collectives) rank.collectives[{id, operation}] += amount;
    }
  }

  // Until now, these are all that were sent.
  void add_unreceived() {
    for (auto& [number, rank] : summary_.ranks) {
      for (auto& [peer, sent] : rank.unreceived) {
        const auto receiver = summary_.ranks.find(peer);
        if (receiver == summary_.ranks.end() || !receiver->second.received.contains(number)) continue;
        const Amount& received = receiver->second.received.at(number);
        sent = {sent.count - std::min(sent.count, received.count), sent.sent - std::min(sent.sent, received.received)};
      }
      std::erase_if(rank.unreceived, [](const auto& entry) { return entry.second.count == 0; });
    }
  }

  void describe_nodes() {
    std::map<std::string, std::size_t> places;
    for (const auto& [rank, host] : hosts_) {
      const auto [place, is_new] = places.try_emplace(host, places.size());
      if (is_new)
        integrity_.nodes.push_back(
            {host, {}, places.size() == 1 ? trace::NodeTiming::reference : trace::NodeTiming::wall_clock});
      integrity_.nodes[place->second].ranks.push_back(rank);
    }
    for (const NodeFolder& node : folder_.nodes()) {
      if (!integrity_.is_running && !node.shm() && !node.is_sealed()) {
        integrity_.damage.insert(
            fmt::format("node {} stopped before it had stored everything; its totals are those of its last checkpoint",
                        node.path().filename().string()));
      }
      const std::string notes = read_file(node.notes()).value_or("");
      for (const std::string_view note : split(notes, "\n")) integrity_.notes.emplace(note);
    }
    for (const std::string& file : symbolizer_.unreadable_files())
      integrity_.notes.insert(file + " is gone or was rebuilt, so its call sites have no source lines.");
    if (const std::vector<int> left_out(integrity_.left_out_ranks.begin(), integrity_.left_out_ranks.end());
        !left_out.empty())
      integrity_.notes.insert("the rank filter left out " + format_ranks(left_out) + ".");
  }

  const TraceFolder& folder_;
  Summary summary_;
  trace::Integrity& integrity_ = summary_.integrity;
  trace::Catalog catalog_;
  Symbolizer symbolizer_;
  // By rank.
  std::map<int, std::vector<ProcessTimes>> times_;
  std::map<int, std::string> hosts_;
  // By the time of their definition, and rank.
  std::multimap<std::pair<std::int64_t, int>, CommunicatorTotals> communicators_;
};

}  // namespace

Summary summarise(const TraceFolder& folder, bool runs_elsewhere) { return Builder(folder, runs_elsewhere).build(); }

}  // namespace hpctrace::summary
