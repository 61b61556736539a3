#include "analysis/waits/diagnose.hpp"

#include <cmath>
#include <functional>

#include "analysis/waits/efficiency.hpp"

namespace hpctrace::analysis::waits {
namespace {

using PartsByThread = std::map<ThreadId, TimeParts>;

struct Subject {
  const Activities& activities;
  std::span<const Lifeline> threads;
  Unseen unseen;

  [[nodiscard]] const Lifeline& lifeline(ThreadId thread) const {
    return *std::ranges::lower_bound(threads, thread, {}, &Lifeline::thread);
  }
};

Time rounded(double nanoseconds) { return Time(std::llround(nanoseconds)); }

template <class Key, class Row, class Weight>
std::vector<Row> largest_first(const std::map<Key, Row>& rows, Weight weight) {
  std::vector<Row> sorted;
  for (const auto& [key, row] : rows) {
    if (std::invoke(weight, row) > Time{}) sorted.push_back(row);
  }
  std::ranges::stable_sort(sorted, std::greater{}, weight);
  return sorted;
}

std::vector<WaitTotal> wait_totals(const Subject& run, std::span<const Tally> tallies) {
  std::map<std::tuple<ThreadId, ActivityId, WaitKind>, WaitTotal> totals;
  for (const Tally& one : tallies) {
    if (!one.wait) continue;
    const Activities::Entry& entry = run.activities[one.activity];
    WaitTotal& total = totals[{one.worst.thread, entry.plain, *one.wait}];
    total = {.kind = *one.wait,
             .thread = one.worst.thread,
             .name = entry.activity.name,
             .site = entry.activity.site,
             .count = total.count + one.count,
             .time = total.time + one.time,
             .worst = std::max(total.worst, one.worst, [](auto a, auto b) { return a.length() < b.length(); })};
  }
  return largest_first(totals, &WaitTotal::time);
}

std::vector<Cause> causes(const Subject& run, std::span<const Delay> delays, Time Cost::* measure) {
  std::map<std::pair<ThreadId, ActivityId>, Cause> totals;
  std::map<const Cause*, Delay::Worst> worst_ones;
  for (const Delay& delay : delays) {
    const Activities::Entry& entry = run.activities[delay.activity];
    const ThreadId thread = delay.worst.span.thread;
    Cause& total = totals[{thread, entry.plain}];
    total.thread = thread;
    total.activity = entry.activity;
    for (std::size_t kind = 0; kind < delay.costs.size(); ++kind) {
      const Time time = delay.costs.at(kind).*measure;
      total.time += time;
      if (kind < wait_kinds) total.by_kind.at(kind) += time;
    }
    Delay::Worst& worst = worst_ones[&total];
    worst.keep_worse(delay.worst);
    total.worst = worst.span;
  }
  return largest_first(totals, &Cause::time);
}

std::vector<Overhead> overheads(const Subject& run, std::span<const Tally> tallies) {
  std::map<ActivityId, Overhead> totals;
  for (const Tally& one : tallies) {
    const Activities::Entry& entry = run.activities[one.activity];
    if (one.wait || (entry.part != Part::mpi && entry.part != Part::openmp)) continue;
    Overhead& total = totals[entry.plain];
    total.activity = entry.activity;
    total.count += one.count;
    total.time += one.time;
    if (one.worst.length() > total.worst.length()) total.worst = one.worst;
  }
  return largest_first(totals, &Overhead::time);
}

CriticalPath path_by_line(const Subject& run, const Path& path) {
  std::map<std::pair<ActivityId, ThreadId>, Time> by_thread;
  for (const Tally& one : path.tallies) by_thread[{run.activities[one.activity].plain, one.worst.thread}] += one.time;
  CriticalPath result = path.outline;
  std::map<ActivityId, CriticalPath::Line> lines;
  std::map<ActivityId, Time> most;
  for (const auto& [key, time] : by_thread) {
    CriticalPath::Line& line = lines[key.first];
    line.activity = run.activities[key.first].activity;
    line.time += time;
    result.length += time;
    if (time <= most[key.first]) continue;
    most[key.first] = time;
    line.thread = key.second;
  }
  result.lines = largest_first(lines, &CriticalPath::Line::time);
  return result;
}

TimeParts parts_of(const PartsByThread& all, ThreadId id) { return all.contains(id) ? all.at(id) : TimeParts{}; }

// `whole` tells which threads there are, and for how long.
std::vector<ThreadShare> shares_of(const Subject& run, const PartsByThread& parts, const PartsByThread& whole) {
  std::map<ThreadId, Time> longest;  // For each rank.
  for (const auto& [id, all] : whole) {
    Time& time = longest[run.lifeline(id).first_of_rank];
    time = std::max(time, all.recorded());
  }
  std::vector<ThreadShare> shares;
  for (const auto& [id, all] : whole) {
    if (all.recorded() == Time{}) continue;
    const ThreadId first_of_rank = run.lifeline(id).first_of_rank;
    const TimeParts own = parts_of(parts, id);
    const TimeParts first = parts_of(parts, first_of_rank);
    shares.push_back({.weight = trace::to_seconds(all.recorded()) / trace::to_seconds(longest[first_of_rank]),
                      .useful = own.work,
                      .outside_mpi = first.recorded() - first.mpi - first.mpi_wait,
                      .total = own.recorded(),
                      .unrecorded = own.unrecorded,
                      .device_wait = own.device_wait});
  }
  return shares;
}

// A worker that sleeps is in no region. Its idle time goes to the phases in which its rank's first thread was
// without it.
void share_out_idling(const Subject& run, std::vector<PartsByThread>& phases) {
  for (auto& [id, outside] : phases[no_phase]) {
    const Time idle = std::exchange(outside.idle, {});
    std::vector<double> alone;
    double all_alone = 0;
    for (std::size_t phase = 0; phase < phases.size() && idle > Time{}; ++phase) {
      const Time first = parts_of(phases[phase], run.lifeline(id).first_of_rank).total();
      alone.push_back(static_cast<double>(std::max(first - parts_of(phases[phase], id).total(), Time{}).count()));
      all_alone += alone.back();
    }
    outside.idle = idle;
    for (std::size_t phase = no_phase + 1; phase < alone.size() && all_alone > 0; ++phase) {
      const Time share =
          std::min(rounded(static_cast<double>(idle.count()) * (alone[phase] / all_alone)), outside.idle);
      phases[phase][id].idle += share;
      outside.idle -= share;
    }
  }
}

template <class Row>
std::vector<std::vector<Row>> by_phase(const Subject& run, const std::vector<Row>& rows) {
  std::vector<std::vector<Row>> groups(run.activities.phase_names().size());
  for (const Row& row : rows) groups[run.activities[row.activity].phase].push_back(row);
  return groups;
}

std::vector<Phase> phases(const Subject& run, const std::vector<Tally>& tallies, const std::vector<Delay>& delays,
                          const Path& path, const PartsByThread& whole) {
  const std::vector<std::string>& names = run.activities.phase_names();
  if (names.size() == 1) return {};
  std::vector<PartsByThread> parts(names.size());
  for (const Tally& one : tallies)
    add_to(parts[run.activities[one.activity].phase][one.worst.thread], one, run.activities);
  share_out_idling(run, parts);
  const auto own_tallies = by_phase(run, tallies);
  const auto own_delays = by_phase(run, delays);
  std::map<PhaseId, Phase> all;
  for (PhaseId id = 0; id < names.size(); ++id) {
    Phase& phase = all[id] = {.name = names[id],
                              .parts = {},
                              .efficiency = efficiencies(shares_of(run, parts[id], whole), run.unseen).tree,
                              .waits = wait_totals(run, own_tallies[id]),
                              .causes = causes(run, own_delays[id], &Cost::waiting)};
    for (const auto& [thread, own] : parts[id]) phase.parts += own;
  }
  for (const Tally& one : path.tallies) all[run.activities[one.activity].phase].critical_path += one.time;
  // A phase before the window may still hold causes.
  return largest_first(all, [](const Phase& phase) { return phase.parts.total() + Time(phase.causes.size()); });
}

}  // namespace

Diagnosis diagnose(const Evidence& evidence, const Run& timelines, const Selection& selection) {
  const auto& [threads, tallies, delays, path] = evidence;
  Subject run{timelines.activities, threads, timelines.unseen};
  PartsByThread parts;
  for (const Tally& one : tallies) add_to(parts[one.worst.thread], one, run.activities);
  const std::vector<ThreadShare> shares = shares_of(run, parts, parts);
  if (has_uneven_gaps(shares)) run.unseen = {true, true};
  const Efficiencies efficiency = efficiencies(shares, run.unseen);

  Diagnosis diagnosis;
  diagnosis.begin = selection.from;
  diagnosis.end = selection.to;
  diagnosis.waits = wait_totals(run, tallies);
  diagnosis.causes = causes(run, delays, &Cost::waiting);
  diagnosis.idle_causes = causes(run, delays, &Cost::idling);
  diagnosis.overheads = overheads(run, tallies);
  diagnosis.efficiency = efficiency.tree;
  diagnosis.load_balance = efficiency.load_balance;
  diagnosis.communication = efficiency.communication;
  diagnosis.critical_path = path_by_line(run, path);
  diagnosis.phases = phases(run, tallies, delays, path, parts);
  for (const auto& [id, own] : parts) {
    const Lifeline& thread = run.lifeline(id);
    diagnosis.threads.push_back({{id, selection.clip(thread.begin), selection.clip(thread.end)}, own});
    diagnosis.parts += own;
  }
  for (const Lifeline& thread : threads) {
    if (thread.is_helper && thread.thread.location().is_thread() && selection.has_rank(thread.thread.rank))
      diagnosis.helpers.push_back(thread.thread);
  }
  return diagnosis;
}

}  // namespace hpctrace::analysis::waits
