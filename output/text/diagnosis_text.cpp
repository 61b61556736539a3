#include "output/text/diagnosis_text.hpp"

#include <fmt/format.h>

#include "analysis/model/activity_text.hpp"
#include "core/support/text.hpp"
#include "output/common/run.hpp"
#include "output/steps/steps.hpp"
#include "output/text/function_text.hpp"
#include "output/text/table.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

using analysis::Diagnosis;
using analysis::Report;
using analysis::TimeParts;
using trace::Time;

std::string time_or_zero(Time time) { return time == Time{} ? "0" : time_text(time); }
std::string percent(std::optional<double> share) { return share ? fmt::format("{:.0f}%", 100 * *share) : "unknown"; }
std::string percent(Time part, Time whole) {
  return percent(whole > Time{} ? std::optional(trace::to_seconds(part) / trace::to_seconds(whole)) : std::nullopt);
}

std::string wrapped(std::string_view text, std::string line) {
  constexpr std::size_t width = 100;
  const std::string indent(line.size(), ' ');
  std::string lines;
  for (const std::string_view word : split(text, " ")) {
    if (line.size() > indent.size() && line.size() + 1 + word.size() > width)
      lines += std::exchange(line, indent) + "\n";
    line += " " + printable(word);
  }
  return lines + line + "\n";
}

std::string findings_text(const analysis::Report& report) {
  if (report.findings.empty() && report.summary) return {};
  if (report.findings.empty())
    return "\nNothing was recorded between the start and the end of MPI in this part of the run.\n";
  std::string text;
  int number = 0;
  for (const analysis::Finding& finding : report.findings) {
    // The report has opened with it.
    if (finding.is_verdict()) continue;
    text += wrapped(finding.text, fmt::format("{}.", ++number));
    if (!finding.advice.empty()) text += wrapped(finding.advice, "   Try:");
  }
  if (text.empty()) return text;
  if (!report.coverage.empty()) text += wrapped(report.coverage, "  ");
  return (report.findings.front().is_verdict() ? "\nUntil then:\n" : "\n") + text;
}

std::string efficiency_text(const Diagnosis& diagnosis) {
  if (diagnosis.threads.empty()) return {};
  const TimeParts& parts = diagnosis.parts;
  std::string text =
      fmt::format("\nParallel efficiency {}, over {} of {}\n", percent(diagnosis.efficiency.value),
                  time_or_zero(diagnosis.end - diagnosis.begin), counted(diagnosis.threads.size(), "thread"));
  for (const analysis::Efficiency& level : diagnosis.efficiency.factors) {
    const bool is_mpi = level.key.starts_with("mpi");
    const bool is_openmp = level.key.starts_with("omp");
    if (is_mpi ? parts.mpi + parts.mpi_wait == Time{}
               : is_openmp && parts.openmp + parts.openmp_wait + parts.idle == Time{})
      continue;
    text += fmt::format("  {:<7}{:>4} = load balance {} x communication {}\n",
                        is_mpi      ? "MPI"
                        : is_openmp ? "OpenMP"
                                    : "Offload",
                        percent(level.value), percent(level.factors.at(0).value), percent(level.factors.at(1).value));
  }
  for (const std::string& note : efficiency_notes(diagnosis)) text += note + "\n";
  return text + "Costs, thread times and summed times add up all ranks and threads, so they can exceed the run.\n";
}

// The last column of a table, which only a trace with samples has.
std::string if_sampled(const Report& report, const char* heading) { return report.diagnosis.is_sampled ? heading : ""; }

std::string functions_in(const Report& report, const analysis::Activity& activity, const analysis::Breakdown& breakdown,
                         Time time) {
  using Kind = analysis::Activity::Kind;
  const bool is_code =
      activity.kind == Kind::before_call || activity.kind == Kind::construct || activity.kind == Kind::kernel;
  if (!report.diagnosis.is_sampled || (!is_code && 2 * breakdown.without_core < time)) return {};
  return functions_cell(report, breakdown, time);
}

Table cause_table(const Report& report, const std::string& heading, const std::vector<analysis::Cause>& causes) {
  Table table({heading, ">Cost", ">Rank", ">Thread", "Site", if_sampled(report, "Ran longer")});
  for (const analysis::Cause& cause : causes) {
    const bool is_explained = &cause < causes.data() + analysis::Cause::most_explained;
    table.add({activity_text(cause.activity), time_or_zero(cause.time), std::to_string(cause.thread.rank),
               thread_cell(cause.thread), report.site(cause.activity.site).brief(),
               is_explained ? functions_in(report, cause.activity, cause.breakdown, cause.time) : ""});
  }
  return table;
}

Table wait_table(const Report& report) {
  Table table({"Wait", ">Time", ">Rank", ">Thread", "In", "Site"});
  for (const analysis::WaitTotal& wait : report.diagnosis.waits) {
    table.add({std::string(name_of(wait.kind)), time_or_zero(wait.time), std::to_string(wait.thread.rank),
               std::to_string(wait.thread.thread), wait.name, report.site(wait.site).brief()});
  }
  return table;
}

Table path_table(const Report& report) {
  const analysis::CriticalPath& path = report.diagnosis.critical_path;
  Table table({"Critical path", ">Time", ">Share", "Site", if_sampled(report, "Functions")});
  for (const analysis::CriticalPath::Line& line : path.lines) {
    table.add({activity_text(line.activity), time_or_zero(line.time), percent(line.time, path.length),
               report.site(line.activity.site).brief(),
               functions_in(report, line.activity, line.breakdown, line.time)});
  }
  return table;
}

Table phase_table(const Report& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  Table table({"Phase", ">Thread time", ">Efficiency", ">Waits in it", ">Waits it causes", ">Critical path",
               if_sampled(report, "Functions")});
  for (const analysis::Phase& phase : diagnosis.phases) {
    Time caused{};
    for (const analysis::Cause& cause : phase.causes) caused += cause.time;
    table.add({phase.name.empty() ? "(no region)" : phase.name, time_or_zero(phase.parts.total()),
               percent(phase.efficiency.value), time_or_zero(phase.parts.waits()), time_or_zero(caused),
               time_or_zero(phase.critical_path),
               diagnosis.is_sampled && phase.parts.work > Time{}
                   ? functions_cell(report, phase.breakdown, phase.parts.work)
                   : ""});
  }
  return table;
}

std::string steps_text(const Report& report, bool is_short) {
  std::string text;
  for (const std::string& line : step_lines(report, report)) text += wrapped(line, text.empty() ? "Steps:" : "      ");
  Table table({">Slow step", ">Time", "Where", "Why"});
  for (std::vector<std::string>& row : slow_step_rows(report, report)) table.add(std::move(row));
  return text.empty() ? text : "\n" + text + (is_short ? "" : table.text());
}

Table device_table(const Report& report) {
  Table table({">Rank", ">Device", ">Busy", ">Share", "While it idled, the host was in"});
  for (const analysis::DeviceUse& use : report.diagnosis.devices) {
    table.add({std::to_string(use.rank), std::to_string(use.device), time_or_zero(use.busy),
               percent(busy_share(use, report.diagnosis)), idle_text(use, report)});
  }
  return table;
}

Table thread_table(const Diagnosis& diagnosis) {
  const bool has_devices = diagnosis.parts.device_wait > Time{};
  Table table({">Rank", ">Thread", ">Work", ">MPI", ">MPI wait", ">OpenMP", ">OpenMP wait", ">Idle", ">Unrecorded",
               has_devices ? ">Device wait" : ""});
  for (const auto& [lifetime, parts] : diagnosis.threads) {
    table.add({std::to_string(lifetime.thread.rank), std::to_string(lifetime.thread.thread), time_or_zero(parts.work),
               time_or_zero(parts.mpi), time_or_zero(parts.mpi_wait), time_or_zero(parts.openmp),
               time_or_zero(parts.openmp_wait), time_or_zero(parts.idle), time_or_zero(parts.unrecorded),
               has_devices ? time_or_zero(parts.device_wait) : ""});
  }
  return table;
}

}  // namespace

std::string diagnosis_text(const Report& report, Length length) {
  const Diagnosis& diagnosis = report.diagnosis;
  const bool is_short = length == Length::about_a_screen;
  const auto rows = [is_short](std::size_t few) { return is_short ? few : SIZE_MAX; };
  const std::string text = findings_text(report) + efficiency_text(diagnosis) + steps_text(report, is_short) +
                           device_table(report).text(rows(4)) + phase_table(report).text(rows(4)) +
                           cause_table(report, "Cause of waiting", diagnosis.causes).text(rows(3)) +
                           wait_table(report).text(rows(3)) + path_table(report).text(rows(3));
  if (is_short) return text;
  return text + cause_table(report, "Cause of idling", diagnosis.idle_causes).text() + thread_table(diagnosis).text();
}

}  // namespace hpctrace::output
