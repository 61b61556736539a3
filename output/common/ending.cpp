#include "output/common/ending.hpp"

#include <fmt/format.h>

#include "analysis/hang/verdict.hpp"
#include "output/common/call_path.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

std::string and_more(std::size_t count) { return fmt::format("... and {} more; --json lists them", count); }

std::vector<std::string> at_most(std::size_t most, std::vector<std::string> lines) {
  if (lines.size() <= most) return lines;
  lines[most] = and_more(lines.size() - most);
  lines.resize(most + 1);
  return lines;
}

}  // namespace

std::vector<std::string> verdict_lines(const analysis::Whereabouts& whereabouts) {
  const std::string verdict = analysis::verdict(whereabouts);
  const auto lines = split(verdict, "\n");
  return {lines.begin(), lines.end()};
}

std::vector<std::string> place_lines(const analysis::Whereabouts& whereabouts, std::size_t most) {
  std::vector<std::string> lines;
  for (const auto& place : std::span(whereabouts.places).first(std::min(most, whereabouts.places.size()))) {
    lines.push_back(fmt::format("{}{}: {}{}", format_ranks(place.ranks),
                                place.thread ? fmt::format(", thread {}", *place.thread) : "", place.what,
                                place.duration ? " for " + time_text(*place.duration) : ""));
    if (!place.doing.empty()) lines.push_back("    " + place.doing);
    if (place.path.size() > 1) lines.push_back("    " + path_text(place.path));
  }
  if (whereabouts.places.size() > most) lines.push_back(and_more(whereabouts.places.size() - most));
  return lines;
}

std::vector<std::string> clue_lines(const analysis::Whereabouts& whereabouts, std::size_t most) {
  return at_most(most, whereabouts.clues);
}

std::vector<std::string> opening(const analysis::Report& report) {
  if (!report.whereabouts) return {};
  const analysis::Whereabouts& found = *report.whereabouts;
  std::vector<std::string> lines = verdict_lines(found);
  if (found.deadlock.ranks.empty() && found.deaths.empty()) {
    const bool is_running = report.integrity.is_running;
    if (is_running && std::ranges::none_of(report.findings, &analysis::Finding::is_verdict)) return {};
    lines.insert(lines.begin(), is_running ? "The job has not ended." : "The job was stopped before its end.");
  }
  for (const std::string& line : place_lines(found, 12)) lines.push_back("  " + line);
  for (const std::string& line : clue_lines(found, 6)) lines.push_back(line);
  return lines;
}

}  // namespace hpctrace::output
