#include "analysis/summary/summary_findings.hpp"

#include <fmt/format.h>

#include "analysis/findings/ending.hpp"
#include "analysis/findings/wording.hpp"
#include "analysis/model/function_text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis {
namespace {

using namespace std::chrono_literals;
using findings::Facts;
using Kind = Finding::Kind;

// Of the run, or of all threads' time.
constexpr double notable_share = 0.1;
// The system can hold any thread up for this long, by chance.
constexpr Time least_gain = 25ms;

constexpr const char* trace_it = "A run with --store packed follows each wait to its cause.";

Time times(Time time, double factor) { return std::chrono::round<Time>(time * factor); }

// `level` is 0 for MPI and 1 for OpenMP, and `factor` is 0 for load balance and 1 for communication.
double loss_of(const Diagnosis& diagnosis, std::size_t level, std::size_t factor) {
  return 1 - diagnosis.efficiency.factors.at(level).factors.at(factor).value.value_or(1);
}

Finding with_cost(const Facts& facts, Kind kind, Time cost) {
  return {.kind = kind, .text = {}, .cost = cost, .share = facts.share_of(cost), .covered = cost};
}

// Adds the calls or constructs that `counts` accepts with most time on all ranks, and names the first.
std::string add_places(Finding& finding, const Facts& facts, const auto& counts) {
  std::map<std::pair<std::string, SiteId>, Time> sums;
  for (const Profile::Row& row : facts.profile) {
    if (counts(row)) sums[{row.name, row.site}] += row.time;
  }
  for (const auto& [key, time] : sums)
    finding.places.push_back({{Activity::Kind::call, key.first, key.second}, unknown_site, time});
  std::ranges::stable_sort(finding.places, std::greater{}, &Finding::Place::cost);
  finding.places.resize(std::min<std::size_t>(finding.places.size(), 3));
  if (finding.places.empty()) return {};
  const Activity& top = finding.places.front().activity;
  finding.site = top.site;
  return fmt::format(" Most is in {} at {}.", top.name, facts.site(top.site).place());
}

// What ran longer on one rank than on the mean one.
Breakdown excess_of(int rank, const std::map<int, OriginSums>& sampled, const Catalog& catalog, Time whole) {
  std::map<FunctionId, FunctionSum> functions;
  Breakdown excess;
  const double share = 1 / static_cast<double>(sampled.size());
  for (const auto& [number, sums] : sampled) {
    const double factor = (number == rank ? 1 : 0) - share;
    for (const auto& [origin, weight] : sums) {
      if (number == rank) excess.samples += weight.samples;
      if (origin.line == unknown_site || catalog.site(origin.line).file.empty()) continue;
      functions[function_of(catalog.site(origin.line))].add(origin, times(weight.time(), factor),
                                                            times(weight.blocked, factor));
    }
  }
  for (const auto& [id, sum] : functions) excess.functions.push_back(sum.result());
  fit_functions(excess, whole);
  return excess;
}

std::optional<Finding> on_uneven_ranks(const Facts& facts, const std::map<int, OriginSums>& sampled,
                                       const Catalog& catalog) {
  std::map<int, Time> outside;  // By the first thread of each rank.
  for (const auto& [lifetime, parts] : facts.diagnosis.threads)
    outside.try_emplace(lifetime.thread.rank, parts.recorded() - parts.mpi);
  const auto [busiest, most] = *std::ranges::max_element(outside, {}, [](const auto& entry) { return entry.second; });
  const double loss = loss_of(facts.diagnosis, 0, 0);
  const Time gain = times(most, loss);
  if (gain < std::max(times(facts.run_time(), notable_share), least_gain)) return std::nullopt;

  Finding finding =
      with_cost(facts, Kind::imbalance, std::min(times(gain, static_cast<double>(facts.threads)), facts.loss()));
  finding.gain = gain;
  for (const auto& [rank, time] : outside) {
    if (most - time <= gain / 2) finding.ranks.push_back(rank);
  }
  finding.text = fmt::format("Work is uneven among ranks: rank {} spends {} outside MPI, {:.1f} times the mean.",
                             busiest, time_text(most), 1 / (1 - loss));
  finding.breakdown = excess_of(busiest, sampled, catalog, finding.cost);
  if (const auto& functions = finding.breakdown.functions; !functions.empty() && 4 * functions.front().time >= gain) {
    finding.site = functions.front().site;
    finding.text += fmt::format(" It has {} more than the mean in {}.", time_text(functions.front().time),
                                function_phrase(functions.front(), facts.sites));
  } else {
    finding.breakdown.functions.clear();
  }
  finding.text += fmt::format(" With even work, the run could be up to {} shorter, of {}.", findings::roughly(gain),
                              findings::roughly(facts.run_time()));
  finding.advice = fmt::format("Give {} less of that work.", findings::ranks_text(facts, finding.ranks, busiest));
  return finding;
}

std::optional<Finding> on_time_in_mpi(const Facts& facts) {
  const double loss = loss_of(facts.diagnosis, 0, 1);
  if (loss < notable_share || times(facts.run_time(), loss) < least_gain) return std::nullopt;
  Finding finding =
      with_cost(facts, Kind::communication, std::min(times(facts.diagnosis.parts.recorded(), loss), facts.loss()));
  finding.text = fmt::format("Even the busiest rank spends {:.0f}% of the run in MPI.", 100 * loss);
  finding.text += add_places(finding, facts, [](const Profile::Row& row) {
    const mpi::Meaning* meaning = row.source == Source::mpi ? &mpi::meaning_of(row.name) : nullptr;
    return meaning != nullptr && !meaning->begins_world && !meaning->ends_world && !meaning->is_local_query;
  });
  finding.text += " That may be transfer, or waiting for ranks that take turns in being late.";
  finding.advice = trace_it;
  return finding;
}

std::optional<Finding> on_idle_workers(const Facts& facts) {
  // Workers also idle while their first thread is in MPI, which the findings on MPI cover.
  Time idle{};
  Time in_mpi{};
  for (int rank = -1; const auto& [lifetime, parts] : facts.diagnosis.threads) {
    if (std::exchange(rank, lifetime.thread.rank) != lifetime.thread.rank) in_mpi = parts.mpi;
    idle += std::max(parts.idle - in_mpi, Time{});
  }
  if (facts.share_of(idle) < notable_share || times(facts.run_time(), facts.share_of(idle)) < least_gain)
    return std::nullopt;
  Finding finding = with_cost(facts, Kind::serial, idle);
  finding.text = fmt::format("OpenMP's workers idle for {} while their rank works outside parallel regions.",
                             findings::cost_text(facts, idle));
  finding.advice =
      fmt::format("Run more of the program in parallel, or use more ranks and fewer threads. {}", trace_it);
  return finding;
}

std::optional<Finding> on_time_in_openmp(const Facts& facts) {
  const Time cost = facts.diagnosis.parts.openmp;
  if (facts.share_of(cost) < notable_share || times(facts.run_time(), facts.share_of(cost)) < least_gain)
    return std::nullopt;
  Finding finding = with_cost(facts, Kind::runtime, cost);
  finding.text = fmt::format("OpenMP's barriers, locks and runtime take {}.", findings::cost_text(facts, cost));
  finding.text += add_places(finding, facts, [](const Profile::Row& row) {
    return row.source == Source::openmp && (row.name.ends_with("barrier") || row.name.ends_with("wait"));
  });
  if (const double loss = loss_of(facts.diagnosis, 1, 0); loss >= notable_share && facts.diagnosis.parts.idle < cost) {
    finding.kind = Kind::imbalance;
    finding.text +=
        fmt::format(" Work is uneven among threads: the busiest has {:.1f} times the mean.", 1 / (1 - loss));
  }
  finding.advice = trace_it;
  return finding;
}

}  // namespace

void add_summary_findings(Report& report, const std::map<int, OriginSums>& sampled, const Catalog& catalog) {
  constexpr std::size_t most_findings = 5;
  const waits::Activities no_activities;
  const Diagnosis& diagnosis = report.diagnosis;
  const Facts facts{.integrity = report.integrity,
                    .diagnosis = diagnosis,
                    .activities = no_activities,
                    .tallies = {},
                    .profile = report.profile,
                    .open_calls = report.open_calls,
                    .volumes = report.volumes,
                    .volumes_by_site = {},
                    .sites = report.sites,
                    .functions = report,
                    .use = report,
                    .ranks = std::max<std::size_t>(report.openmp.size(), 1),
                    .threads = std::max<std::size_t>(diagnosis.threads.size(), 1)};
  std::vector<Finding>& list = report.findings;
  list = findings_from_samples(report, report, report, diagnosis);
  report.loss = facts.loss();
  // A job that hangs spends its time in MPI and unevenly, which says nothing of its work.
  const auto verdict = report.whereabouts ? findings::on_ending(facts, *report.whereabouts, nullptr) : std::nullopt;
  if (diagnosis.efficiency.value && !(verdict && verdict->kind == Kind::deadlock)) {
    const std::size_t from_samples = list.size();
    for (auto& finding : std::array{on_uneven_ranks(facts, sampled, catalog), on_time_in_mpi(facts),
                                    on_idle_workers(facts), on_time_in_openmp(facts)}) {
      if (finding) list.push_back(*finding);
    }
    const bool has_lost_time = list.size() > from_samples;
    // A hot function is no loss, and comes after what is.
    std::ranges::stable_sort(list, std::greater{}, [&](const Finding& one) {
      return one.kind == Kind::hot_function ? Time{} : one.gain.value_or(times(facts.run_time(), one.share));
    });
    if (!has_lost_time && facts.threads > 1 && !report.is_partial && diagnosis.efficiency.value >= 1 - notable_share) {
      list.push_back(with_cost(facts, Kind::balanced, facts.loss()));
      list.back().text = fmt::format("The run is balanced: MPI, OpenMP and idling take {:.1f}% of the threads' time.",
                                     100 * list.back().share);
    }
  }
  if (verdict) list.insert(list.begin(), *verdict);
  list.resize(std::min(list.size(), most_findings));
  for (const Finding& finding : list) report.covered = std::min(report.covered + finding.covered, report.loss);
}

}  // namespace hpctrace::analysis
