#include "analysis/summary/summary_report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "analysis/functions/function_table.hpp"
#include "analysis/summary/summary_findings.hpp"
#include "analysis/waits/efficiency.hpp"
#include "core/support/text.hpp"
#include "trace/summary/pruning.hpp"
#include "trace/summary/summary_folder.hpp"

namespace hpctrace::analysis {
namespace {

using summary::Summary;
using summary::to_time;
using Role = Summary::Thread::Role;

void add_calls(int number, const Summary::Rank& rank, Report& report) {
  std::map<std::tuple<Source, std::string_view, SiteId>, Profile::Row> rows;
  std::map<std::pair<std::string_view, PathId>, Profile::PathRow> paths;
  Profile::OpenMpCounts& counts = report.openmp[number];
  for (const Summary::Call& call : rank.calls) {
    const auto is = [&](std::string_view construct) { return call.source == Source::openmp && call.name == construct; };
    if (is("parallel")) counts.parallel_regions += call.count;
    if (is("implicit_task")) counts.implicit_tasks += call.count;
    if (is("task_create")) counts.explicit_tasks += call.count;
    if (call.path != no_path) {
      Profile::PathRow& row = paths[{call.name, call.path}];
      row = {number, call.source, call.name, call.path, row.count + call.count, row.time + to_time(call.time)};
    }
    if (is("task_create") || call.count == 0) continue;
    Profile::Row& row =
        rows.try_emplace({call.source, call.name, call.site}, Profile::Row{number, call.source, call.name, call.site})
            .first->second;
    row.count += call.count;
    row.time += to_time(call.time);
    row.durations.add(to_time(call.longest.value()));
    if (call.count > 1) row.durations.add(to_time(call.median.value()), call.count - 1);
  }
  for (auto& [key, row] : rows) report.profile.push_back(std::move(row));
  for (auto& [key, row] : paths) report.call_paths.push_back(std::move(row));
}

void add_amount(Volumes::Amount& all, const summary::Amount& more) {
  all = {all.count + more.count, all.sent + more.sent, all.received + more.received};
}

void add_traffic(const Summary& summary, Report& report) {
  Volumes& volumes = report.volumes;
  const Selection& selection = report.selection;
  for (const Summary::Communicator& one : summary.communicators) {
    const auto id = static_cast<std::uint32_t>(report.communicators.size());
    report.communicators.push_back(
        {trace::Communicator{.id = id, .given_name = one.name}.name(), one.size, one.is_inter});
  }
  // For each collective: the fewest calls of any member, and how many members have made any.
  std::map<std::pair<std::uint32_t, std::string>, std::pair<std::uint64_t, int>> members;
  for (const auto& [number, rank] : summary.ranks) {
    const bool is_selected = selection.has_rank(number);
    for (const auto& [sender, amount] : rank.received) {
      if (is_selected || selection.has_rank(sender))
        volumes.messages[{sender, number}] = {amount.count, amount.received, amount.received};
    }
    for (const auto& [receiver, amount] : rank.unreceived) {
      if (!is_selected && !selection.has_rank(receiver)) continue;
      add_amount(volumes.unreceived[{number, receiver}], amount);
      const bool sees_all = summary.ranks.contains(receiver) && !summary.is_partial && !summary.integrity.is_running;
      (sees_all ? report.unmatched_messages : report.unknown_messages) += amount.count;
    }
    for (const auto& [key, amount] : rank.collectives) {
      auto& [fewest, count] = members.try_emplace(key, amount.count, 0).first->second;
      fewest = std::min(fewest, amount.count);
      ++count;
      if (is_selected) add_amount(volumes.collectives[key], amount);
    }
    if (!is_selected) continue;
    for (const auto& [bits, count] : rank.sizes) volumes.sizes.at(bits) += count;
    for (const auto& [id, amount] : rank.messages) add_amount(volumes.messages_by_communicator[id], amount);
    for (const auto& [target, amount] : rank.one_sided) add_amount(volumes.one_sided[{number, target}], amount);
    for (const auto& [name, amount] : rank.files) add_amount(volumes.files[name], amount);
  }
  for (auto& [key, collective] : volumes.collectives) {
    if (members[key].second == summary.communicators[key.first].size) collective.matched = members[key].first;
  }
}

TimeParts parts_of(const Summary::Thread& thread) {
  using summary::Part;
  const auto part = [&](Part which) { return to_time(thread.parts.at(summary::index_of(which))); };
  return {.work = part(Part::work),
          .mpi = part(Part::mpi),
          .openmp = part(Part::openmp),
          .device_wait = part(Part::device),
          .idle = part(Part::idle),
          .unrecorded = part(Part::unrecorded)};
}

// As in analysis/waits/diagnose.cpp.
void add_shares(const Summary::Rank& rank, std::vector<waits::ThreadShare>& shares) {
  Time longest{};
  Time outside_mpi{};
  for (const Summary::Thread& thread : rank.threads) {
    const TimeParts parts = parts_of(thread);
    if (thread.role <= Role::further && thread.merged == 0) longest = std::max(longest, parts.recorded());
    if (thread.role == Role::first) outside_mpi = parts.recorded() - parts.mpi;
  }
  for (const Summary::Thread& thread : rank.threads) {
    const TimeParts parts = parts_of(thread);
    if (thread.role > Role::further || parts.recorded() == Time{} || longest == Time{}) continue;
    // Threads that were merged count as enough equal ones that none is busier or lives longer than one did.
    const Time::rep pieces =
        thread.merged == 0
            ? 1
            : std::clamp<Time::rep>(
                  1 + std::max(parts.work / std::max(to_time(thread.most_work), Time(1)), parts.recorded() / longest),
                  1, 4096);
    shares.insert(shares.end(), static_cast<std::size_t>(pieces),
                  {to_seconds(parts.recorded() / pieces) / to_seconds(longest), parts.work / pieces, outside_mpi,
                   parts.recorded() / pieces, parts.unrecorded / pieces, parts.device_wait / pieces});
  }
}

void add_diagnosis(const Summary& summary, Report& report) {
  // Typical of an x86-64 server, as in analysis/waits/wait_states.cpp.
  constexpr double per_record = 25e-9;
  Diagnosis& diagnosis = report.diagnosis;
  diagnosis.begin = summary.begin;
  diagnosis.end = summary.end;
  std::vector<waits::ThreadShare> shares;
  double tracer = 0;
  for (const auto& [number, rank] : summary.ranks) {
    if (!report.selection.has_rank(number)) continue;
    add_shares(rank, shares);
    tracer += to_seconds(to_time(rank.held_up)) + per_record * static_cast<double>(rank.records);
    for (const Summary::Thread& thread : rank.threads) {
      const ThreadId id{number, thread.number};
      if (thread.role == Role::helper) diagnosis.helpers.push_back(id);
      if (thread.role > Role::further || parts_of(thread).total() == Time{}) continue;
      diagnosis.threads.push_back({{id, to_time(thread.begin), to_time(thread.end)}, parts_of(thread)});
      diagnosis.parts += parts_of(thread);
    }
  }
  const bool is_uneven = waits::has_uneven_gaps(shares);
  const waits::Efficiencies efficiency =
      waits::efficiencies(shares, {is_uneven || summary.hides_mpi, is_uneven || summary.hides_openmp});
  diagnosis.efficiency = efficiency.tree;
  diagnosis.load_balance = efficiency.load_balance;
  diagnosis.communication = efficiency.communication;
  const Time recorded = diagnosis.parts.recorded();
  diagnosis.tracer_time = std::min(to_time(tracer), recorded);
  diagnosis.tracer_share = recorded > Time{} ? to_seconds(diagnosis.tracer_time) / to_seconds(recorded) : 0;
}

// Gives stored sums to the code that reads samples, as if each were one.
class SampleReader {
 public:
  explicit SampleReader(Catalog& catalog)
      : ran_(catalog.add_type(sampling::sample)), blocked_(catalog.add_type(sampling::blocked)), stacks_(catalog) {
    Event first;
    first.type = &catalog.add_type(core::thread_stop);
    threads_.add(first);
  }

  Sample read(int rank, const Summary::Sample& sums) {
    using Row = summary::SampleRow;
    const auto blocking =
        (sums.traits & Row::is_file_io) != 0 ? sampling::Blocking::file_io : sampling::Blocking::other;
    const bool is_blocked = (sums.traits & Row::is_blocked) != 0;
    const Scalars scalars{0, 1, is_blocked ? bits_of(blocking) : 0};
    Event event;
    event.type = is_blocked ? &blocked_ : &ran_;
    event.thread = (sums.traits & Row::of_silent_thread) != 0 ? 1 : 0;
    event.path = sums.path;
    event.values.scalars = scalars.data();
    Sample sample = read_sample(event, threads_, stacks_);
    sample.thread.rank = rank;
    (is_blocked ? sample.blocked : sample.cpu) = to_time(sums.time);
    return sample;
  }

 private:
  const trace::Type& ran_;
  const trace::Type& blocked_;
  Stacks stacks_;
  Profile threads_;  // It knows thread 0 of rank 0, and no other.
};

void add_node_use(int number, const Summary::Rank& rank, Time in_io, Report& report) {
  const auto time = [](std::uint64_t microseconds) { return to_time(1e-6 * static_cast<double>(microseconds)); };
  const std::size_t first = report.thread_use.size();
  for (const Summary::Thread& thread : rank.threads) {
    const summary::ThreadUse& use = thread.use;
    if (use.cpu + use.run_queue + use.blocked == 0) continue;
    report.thread_use.push_back({.thread = {number, thread.number},
                                 .cpu = time(use.cpu),
                                 .run_queue = time(use.run_queue),
                                 .blocked = time(use.blocked),
                                 .work = time(use.work),
                                 .work_run_queue = time(use.work_run_queue),
                                 .io = time(use.io_blocked),
                                 .io_blocked = time(use.io_blocked),
                                 .samples = use.samples,
                                 .missed_samples = use.missed_samples,
                                 .allowed_cpus = use.allowed_cpus,
                                 .cpus = use.cpus,
                                 .counters = {use.counters.begin(), use.counters.end()}});
    report.diagnosis.is_sampled = true;
  }
  // CPU time in I/O is known only for the whole rank.
  if (first < report.thread_use.size()) report.thread_use[first].io += in_io;
  if (rank.peak_resident_bytes == 0) return;
  RankUse& use = report.rank_use.emplace_back(RankUse{number, rank.peak_resident_bytes});
  RankUse::Point point;
  for (std::size_t bin = 0; bin < Summary::bins; ++bin) {
    const auto bytes = [bin](const Summary::Series& series) {
      return static_cast<std::uint64_t>(series.at(bin).value());
    };
    point = {report.integrity.end / Time::rep{Summary::bins} * static_cast<Time::rep>(bin + 1),
             bytes(rank.course.resident_bytes),
             std::min(point.read_bytes + bytes(rank.course.read_bytes), rank.read_bytes),
             std::min(point.written_bytes + bytes(rank.course.written_bytes), rank.written_bytes)};
    if (point.resident_bytes != 0 || (use.course.empty() && bin + 1 == Summary::bins)) use.course.push_back(point);
  }
  use.course.back().read_bytes = rank.read_bytes;
  use.course.back().written_bytes = rank.written_bytes;
}

std::map<int, OriginSums> add_samples(const Summary& summary, Catalog& catalog, Report& report) {
  SampleReader reader(catalog);
  FunctionTable table(catalog);
  std::map<int, OriginSums> by_rank;
  for (const auto& [number, rank] : summary.ranks) {
    if (!report.selection.has_rank(number)) continue;
    OriginSums& own = by_rank[number];
    Time in_io{};
    for (const Summary::Sample& sums : rank.samples) {
      const Sample sample = reader.read(number, sums);
      if (!sample.is_programs) continue;
      const auto count = static_cast<std::uint64_t>(sums.count.value());
      table.add(sample, count);
      own[sample.origin] += {sample.cpu, sample.blocked, {}, sample.cpu > Time{} ? count : 0};
      if (sample.origin.is_io != 0) in_io += sample.cpu;
    }
    add_node_use(number, rank, in_io, report);
  }
  trace::Alone alone;
  static_cast<FunctionProfile&>(report) = table.finish(alone);
  const auto is_left_out = [&](const auto& row) { return catalog.site(row.site).function == summary::left_out_frames; };
  std::erase_if(report.functions, is_left_out);
  std::erase_if(report.hottest.functions, is_left_out);
  return by_rank;
}

SummaryExtras extras_of(const Summary& summary, const Selection& selection) {
  SummaryExtras extras{
      .course = std::vector<SummaryExtras::Bin>(Summary::bins),
      .limits = {"This is a summary, which keeps no events. Its time in MPI and OpenMP includes the waiting there.",
                 "It cannot say who waited for whom, or give a critical path, phases, steps, a device's busy share or "
                 "a timeline.",
                 "For those, run the job again with 'hpctrace run --store packed -o DIR -- COMMAND'."}};
  const Time length = summary.integrity.end / Time::rep{Summary::bins};
  for (std::size_t at = 0; at < Summary::bins; ++at) {
    SummaryExtras::Bin& bin = extras.course[at];
    bin.begin = length * static_cast<Time::rep>(at);
    bin.end = bin.begin + length;
    for (const auto& [number, rank] : summary.ranks) {
      if (!selection.has_rank(number)) continue;
      const Summary::Course& course = rank.course;
      const auto amount = [at](const Summary::Series& series) {
        return static_cast<std::uint64_t>(std::llround(series.at(at).value()));
      };
      bin.work += to_time(course.work.at(at).value());
      bin.mpi += to_time(course.mpi.at(at).value());
      bin.openmp += to_time(course.openmp.at(at).value());
      bin.idle += to_time(course.idle.at(at).value());
      bin.calls += amount(course.calls);
      bin.sent_bytes += amount(course.sent_bytes);
      bin.resident_bytes += amount(course.resident_bytes);
      bin.read_bytes += amount(course.read_bytes);
      bin.written_bytes += amount(course.written_bytes);
    }
  }
  return extras;
}

// Its last events have a catalog of their own.
void add_ending(const TraceFolder& folder, Catalog& catalog, Report& report) {
  const std::unique_ptr<trace::Trace> last = summary::open_last_events(folder);
  Whereabouts found = find_whereabouts(*last);
  for (OpenCall& call : found.open_calls) call.place = catalog.add_site(last->catalog().site(call.place));
  for (const Whereabouts::Place& place : found.places) catalog.add_site(place.site);
  for (const Death& death : found.deaths) catalog.add_site(death.site);
  report.open_calls = found.open_calls;
  report.whereabouts = std::move(found);
}

}  // namespace

bool is_summary(const fs::path& folder) { return summary::is_summary(TraceFolder(folder)); }

Report summary_report(const fs::path& folder, const Selection& selection) {
  if (selection.narrows_time()) {
    throw Error(
        fmt::format("{} is a summary, which has no events for --from and --to to choose among. Leave them out, and "
                    "see its course over time with --all; or run the job again with 'hpctrace run --store packed'.",
                    printable(folder.string())));
  }
  Summary summary = summary::read_summary(TraceFolder(folder));
  selection.check_against(summary.integrity);
  Catalog catalog;
  const trace::Renumbering ids = catalog.include(summary.locations);
  Report report;
  report.integrity = summary.integrity;
  report.selection = selection;
  report.is_partial = summary.is_partial;
  report.summary = extras_of(summary, selection);
  for (auto& [number, rank] : summary.ranks) {
    for (Summary::Call& call : rank.calls)
      std::tie(call.site, call.path) = std::pair(ids.sites[call.site], ids.paths[call.path]);
    for (Summary::Sample& sample : rank.samples) sample.path = ids.paths[sample.path];
    if (selection.has_rank(number)) add_calls(number, rank, report);
  }
  std::ranges::stable_sort(report.call_paths, std::greater{}, &Profile::PathRow::time);
  add_traffic(summary, report);
  add_diagnosis(summary, report);
  const std::map<int, OriginSums> sampled = add_samples(summary, catalog, report);
  if (!report.integrity.unfinished_ranks.empty()) add_ending(TraceFolder(folder), catalog, report);
  report.take_names(catalog);
  add_summary_findings(report, sampled, catalog);
  return report;
}

}  // namespace hpctrace::analysis
