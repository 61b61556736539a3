#include "output/text/function_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "analysis/functions/stacks.hpp"
#include "core/support/text.hpp"
#include "output/common/call_path.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

using analysis::FunctionRow;
using analysis::Report;
using trace::Time;

std::string share_text(Time part, Time whole) {
  return fmt::format("{:.0f}%", 100 * trace::to_seconds(part) / trace::to_seconds(std::max({whole, part, Time(1)})));
}

std::string time_cell(Time time) { return time == Time{} ? "0" : time_text(time); }

std::string counters_cell(const analysis::Counters& counters) {
  std::string text;
  for (const auto& [name, count] : counters) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  return text;
}

struct FunctionTotal {
  const FunctionRow* most = nullptr;  // The rank that has most of its own time.
  Time time{};
  Time total{};
  Time blocked{};
  std::map<trace::SiteId, Time> lines;
  analysis::Counters counters;
};

std::vector<FunctionTotal> function_totals(const Report& report) {
  std::map<analysis::FunctionId, std::size_t> index;
  std::vector<FunctionTotal> totals;
  for (const FunctionRow& row : report.functions) {
    const auto [entry, is_new] = index.try_emplace(analysis::function_of(report.site(row.site)), totals.size());
    if (is_new) totals.emplace_back().most = &row;
    FunctionTotal& sum = totals[entry->second];
    sum.time += row.time;
    sum.total += row.total;
    sum.blocked += row.blocked;
    for (const auto& [site, time] : row.lines) sum.lines[site] += time;
    for (const auto& [name, count] : row.counters) sum.counters[name] += count;
  }
  std::ranges::stable_sort(totals, std::greater{},
                           [](const FunctionTotal& one) { return std::pair(one.time, one.total); });
  return totals;
}

Table line_table(const Report& report) {
  constexpr std::size_t most_functions = 10;
  Table table({"Hot line", ">Time", ">Share", "Of function"});
  const std::vector<FunctionTotal> totals = function_totals(report);
  for (const FunctionTotal& function : totals | std::views::take(most_functions)) {
    std::vector<std::pair<trace::SiteId, Time>> lines(function.lines.begin(), function.lines.end());
    std::ranges::stable_sort(lines, std::greater{}, [](const auto& line) { return line.second; });
    for (const auto& [site, time] : lines | std::views::take(FunctionRow::most_lines))
      table.add(
          {report.site(site).place(), time_cell(time), share_text(time, function.time), report.site(site).function});
  }
  return table;
}

Table call_path_table(const Report& report) {
  std::map<std::pair<trace::PathId, std::string_view>, std::size_t> index;
  std::vector<analysis::Profile::PathRow> totals;
  for (const analysis::Profile::PathRow& row : report.call_paths) {
    const auto [entry, is_new] = index.try_emplace({row.path, row.name}, totals.size());
    if (is_new) totals.push_back({.name = row.name, .path = row.path});
    totals[entry->second].count += row.count;
    totals[entry->second].time += row.time;
  }
  std::ranges::stable_sort(totals, std::greater{}, &analysis::Profile::PathRow::time);
  Table table({"By call path", ">Count", ">Summed", "Path"});
  for (const analysis::Profile::PathRow& row : totals) {
    std::vector<SourceLine> frames;
    for (const trace::SiteId site : report.frames(row.path)) frames.push_back(report.site(site));
    table.add({row.name, std::to_string(row.count), time_cell(row.time), path_text(frames)});
  }
  return table;
}

Table thread_use_table(const Report& report) {
  const bool has_counters =
      std::ranges::any_of(report.thread_use, [](const auto& one) { return !one.counters.empty(); });
  Table table({">Rank", ">Thread", ">Wall", ">On a CPU", ">No core", ">Blocked", ">File I/O", "May use", "Ran on",
               has_counters ? "Counters" : ""});
  for (const analysis::ThreadUse& use : report.thread_use) {
    const std::string ran_on = format_ranks(std::vector(use.cpus.begin(), use.cpus.end()));
    table.add({std::to_string(use.thread.rank), std::to_string(use.thread.thread), time_cell(use.wall()),
               time_cell(use.cpu), time_cell(use.run_queue), time_cell(use.blocked), time_cell(use.io),
               use.allowed_cpus, use.cpus.empty() ? "" : ran_on.substr(ran_on.find(' ') + 1),
               counters_cell(use.counters)});
  }
  return table;
}

Table rank_use_table(const Report& report) {
  Table table({">Rank", ">Peak memory", ">At the end", ">Read", ">Written"});
  for (const analysis::RankUse& use : report.rank_use) {
    const analysis::RankUse::Point& last = use.course.back();
    table.add({std::to_string(use.rank), format_bytes(use.peak_resident_bytes), format_bytes(last.resident_bytes),
               format_bytes(last.read_bytes), format_bytes(last.written_bytes)});
  }
  return table;
}

}  // namespace

std::string functions_cell(const Report& report, const analysis::Breakdown& breakdown, Time whole) {
  std::vector<std::string> parts;
  for (const analysis::FunctionTime& function : breakdown.functions | std::views::take(2)) {
    if (parts.empty() || 10 * function.time >= whole)
      parts.push_back(report.site(function.site).function + " " + share_text(function.time, whole));
  }
  if (parts.empty() && 2 * breakdown.without_core < whole) return "too few samples";
  if (10 * breakdown.without_core >= whole) parts.push_back("no core " + share_text(breakdown.without_core, whole));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Table function_table(const Report& report) {
  const std::vector<FunctionTotal> totals = function_totals(report);
  const bool has_counters = std::ranges::any_of(totals, [](const auto& one) { return !one.counters.empty(); });
  Time all{};
  for (const FunctionTotal& function : totals) all += function.time;
  Table table({"Function", ">Own time", ">Share", ">Blocked", ">With callees", ">Most", ">on rank", "Where",
               has_counters ? "Counters" : ""});
  for (const FunctionTotal& function : totals) {
    const SourceLine& site = report.site(function.most->site);
    std::string where = site.line != 0 ? site.place() : site.file.substr(site.file.rfind('/') + 1);
    if (function.most->caller != trace::unknown_site)
      where = "called from " + report.site(function.most->caller).function;
    table.add({site.function, time_cell(function.time), share_text(function.time, all), time_cell(function.blocked),
               time_cell(function.total), time_cell(function.most->time), std::to_string(function.most->rank), where,
               counters_cell(function.counters)});
  }
  return table;
}

std::string sample_details(const Report& report) {
  return line_table(report).text() + call_path_table(report).text() + thread_use_table(report).text() +
         rank_use_table(report).text();
}

Table course_table(const analysis::SummaryExtras& summary) {
  Table table({">From", ">Work", ">MPI", ">OpenMP", ">Idle", ">Calls", ">Sent", ">Memory", ">Read", ">Written"});
  for (const analysis::SummaryExtras::Bin& bin : summary.course) {
    table.add({time_cell(bin.begin), time_cell(bin.work), time_cell(bin.mpi), time_cell(bin.openmp),
               time_cell(bin.idle), std::to_string(bin.calls), format_bytes(bin.sent_bytes),
               format_bytes(bin.resident_bytes), format_bytes(bin.read_bytes), format_bytes(bin.written_bytes)});
  }
  return table;
}

}  // namespace hpctrace::output
