#include "output/common/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <ranges>

#include "analysis/model/activity_text.hpp"
#include "core/support/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

std::string local_time(std::int64_t nanoseconds) {
  const std::time_t seconds = nanoseconds / std::nano::den;
  std::tm parts{};
  std::array<char, 64> text{};
  if (localtime_r(&seconds, &parts) == nullptr) return {};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T %Z", &parts)};
}

// The lowest rank's value, and the first other: "4 (rank 2: 8, ...)".
std::string values_text(const trace::Integrity& integrity, std::string_view key, bool as_shell_word) {
  const auto found = integrity.properties.find(std::string(key));
  if (found == integrity.properties.end() || found->second.empty()) return {};
  std::set<std::pair<int, std::string>> by_rank;
  for (const auto& [value, rank] : found->second) by_rank.emplace(rank, as_shell_word ? shell_word(value) : value);
  if (by_rank.size() == 1) return by_rank.begin()->second;
  const auto& [rank, other] = *std::next(by_rank.begin());
  return fmt::format("{} (rank {}: {}{})", by_rank.begin()->second, rank, other, by_rank.size() > 2 ? ", ..." : "");
}

}  // namespace

bool is_variable(std::string_view key) { return !key.empty() && key.front() >= 'A' && key.front() <= 'Z'; }

std::string run_size(const analysis::Report& report) {
  const trace::Integrity& integrity = report.integrity;
  std::map<int, std::size_t> threads;
  for (const analysis::ThreadTime& thread : report.diagnosis.threads) ++threads[thread.lifetime.thread.rank];
  std::string text = counted(integrity.ranks.size(), "rank");
  if (!threads.empty() && threads.size() == integrity.ranks.size()) {
    const auto [fewest, most] = std::ranges::minmax(std::views::values(threads));
    text += fmt::format(" of {}{}", fewest < most ? fmt::format("{} to ", fewest) : "", counted(most, "thread"));
  }
  return fmt::format("{}, {}, {}", text, time_text(integrity.end), counted(integrity.events, "event"));
}

std::vector<std::string> run_lines(const trace::Integrity& integrity) {
  std::string start = integrity.origin > 0 ? "Started " + local_time(integrity.origin) : "";
  if (const std::string command = values_text(integrity, core::command_key, false); !command.empty())
    start += (start.empty() ? "Command: " : ": ") + command;
  std::vector<std::string> runtimes;
  for (const auto& [title, key] : {std::pair("MPI: ", core::mpi_library_key), {"OpenMP: ", core::openmp_runtime_key}}) {
    if (const std::string value = values_text(integrity, key, false); !value.empty()) runtimes.push_back(title + value);
  }
  std::vector<std::string> variables;
  for (const auto& [key, values] : integrity.properties) {
    if (is_variable(key)) variables.push_back(key + "=" + values_text(integrity, key, true));
  }
  std::vector lines{start, fmt::format("{}", fmt::join(runtimes, "; ")), fmt::format("{}", fmt::join(variables, " "))};
  std::erase(lines, "");
  return lines;
}

std::optional<double> tracer_share(const analysis::Diagnosis& diagnosis) {
  return diagnosis.parts.recorded() > trace::Time{} ? std::optional(diagnosis.tracer_share) : std::nullopt;
}

std::optional<double> busy_share(const analysis::DeviceUse& use, const analysis::Diagnosis& diagnosis) {
  if (diagnosis.end <= diagnosis.begin) return std::nullopt;
  return trace::to_seconds(use.busy) / trace::to_seconds(diagnosis.end - diagnosis.begin);
}

std::string idle_text(const analysis::DeviceUse& use, const analysis::Report& report) {
  const trace::Time idle = report.diagnosis.end - report.diagnosis.begin - use.busy;
  std::string text;
  for (const auto& [activity, time] : use.while_idle | std::views::take(2)) {
    if (!text.empty() && 10 * time < idle) break;
    const std::string place =
        report.site(activity.site).file.empty() ? "" : " at " + report.site(activity.site).place();
    text += fmt::format("{}{}{} ({:.0f}%)", text.empty() ? "" : ", ", activity_text(activity), place,
                        100 * trace::to_seconds(time) / trace::to_seconds(idle));
  }
  return text;
}

std::string thread_cell(trace::ThreadId thread) {
  return thread.location().is_thread() ? std::to_string(thread.thread) : "device";
}

std::vector<std::string> efficiency_notes(const analysis::Diagnosis& diagnosis) {
  std::vector<std::string> notes;
  if (const std::optional<double> share = tracer_share(diagnosis)) {
    notes.push_back(fmt::format("The cost of recording is estimated at {} of the threads' time.",
                                *share < 0.001 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * *share)));
  }
  if (const trace::Time starved = diagnosis.work_without_core; 10 * starved > diagnosis.parts.work) {
    notes.push_back(fmt::format("These figures count as work {} in which threads had no core: {:.0f}% of it.",
                                time_text(starved),
                                100 * trace::to_seconds(starved) / trace::to_seconds(diagnosis.parts.work)));
  }
  if (!diagnosis.helpers.empty())
    notes.push_back(fmt::format("Not counted: {}, doing none of the job's work.",
                                counted(diagnosis.helpers.size(), "helper thread")));
  return notes;
}

}  // namespace hpctrace::output
